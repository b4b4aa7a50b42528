import type { connecting as english } from "../en/connecting";
import { grammarOf, rich } from "../grammar";

const { list, plural } = grammarOf("es");

export const connecting: typeof english = {
  keys: {
    title: "Claves",
    change: "Cambiar clave",
    save: "Guardar y reconectar",
    patience: "Reconectando…",
    saved: "El cambio se ha guardado.",
    unchanged: "Sin cambios",
    drop: (name) => `Quitar ${name}`,
    hints: {
      program: "El programa los recibe como variables de entorno.",
      service: "Escribe el valor completo de la cabecera, con «Bearer» delante si el servicio lo pide.",
    },
  },
  signIn: {
    title: (name) => `Inicia sesión en ${name} para usarlo`,
    whatHappens:
      "La página del servicio se abre en otra pestaña; allí inicias sesión y eliges qué permitir. Venia nunca ve tu contraseña. Guarda el acceso cifrado y lo renueva sola.",
    moreTitle: (name) => `${name} necesita más acceso`,
    moreLead:
      "Una llamada necesitó más de lo que permitiste. La página del servicio se abre en otra pestaña y muestra qué pide.",
    giveMore: "Permitir más acceso",
    wantsMoreBadge: "Más acceso",
    expired: "Tu acceso ha caducado. Vuelve a iniciar sesión.",
    signedIn: "Sesión iniciada",
    signedInLead:
      "El acceso se renueva solo. Al cerrar la sesión se revoca en el servicio y Venia lo olvida.",
    issuer: "Servicio de acceso",
    scopes: "Permisos",
    underWay: "Termina de iniciar sesión en la página del servicio. Esta página se actualizará sola.",
    openAgain: "Abrir esa página",
    elsewhere: "¿Tu navegador está en otro equipo?",
    finalAddress: "Dirección final",
    finalAddressHint:
      "Tras iniciar sesión, ese navegador acaba en una página que no carga. Copia aquí su dirección completa.",
    notFinal: "Pega la dirección completa, con todo lo que sigue al signo de interrogación.",
    finish: "Terminar de iniciar sesión",
    revocations: {
      revoked: "Sesión cerrada. El servicio ha revocado el acceso y Venia lo ha olvidado.",
      not_supported:
        "Sesión cerrada; Venia ha olvidado el acceso. Este servicio no permite revocarlo, así que quita Venia en tu cuenta del servicio.",
      failed:
        "Sesión cerrada; Venia ha olvidado el acceso. El servicio no confirmó la revocación, así que quita Venia en tu cuenta del servicio.",
    },
    enterClient: "Introducir ID de cliente…",
    register:
      "Algunos servicios solo admiten aplicaciones registradas por ti. Registra una en sus ajustes para desarrolladores con esta dirección de retorno y escribe el ID que te dé.",
    callback: "Dirección de retorno",
    clientId: "ID de cliente",
    clientIdHint: "Déjalo vacío para que Venia se registre sola.",
    clientSecret: "Secreto de cliente",
    clientSecretHint: "Solo si el servicio te dio uno. No vuelve a mostrarse.",
    saveClient: "Guardar ID de cliente",
  },
  unasked: {
    badge: "Permitida sin preguntar",
    risk: "Esto no caduca. Cualquier página, correo o archivo que lea el agente podría convencerlo de usar esta herramienta para enviar lo que sea a quien sea, sin preguntarte. «Permitir siempre…» en una solicitud es más seguro, porque fija el destino.",
    accept: "Aceptar el riesgo y permitir",
    notOffered: "Una herramienta que borra o puede exponer un secreto no se puede permitir sin preguntar.",
    noAgents: "Antes, da este conector a un agente.",
    onlyReads: "Esta herramienta solo lee, así que rara vez pregunta.",
    otherRules: "También se le aplican estas reglas:",
  },
  projects: {
    title: "Proyectos",
    summary: (count) =>
      count > 0
        ? plural(count, "# carpeta tiene sus propios conectores", "# carpetas tienen sus propios conectores")
        : "Da a una carpeta sus propios conectores",
    lead: "Un cliente que trabaja en la carpeta de un proyecto solo recibe los conectores de ese proyecto. En cualquier otro sitio recibe los personales.",
    add: "Nuevo proyecto",
    submit: "Añadir proyecto",
    folder: "Carpeta",
    folderHint: "Su ruta completa en este equipo.",
    uses: (connectors) => rich`Usa ${connectors}`,
    usesNone: "Aún sin conectores. Marca este proyecto en la página de un conector.",
    removeConsequence:
      "Su carpeta y sus conectores se conservan. Los clientes que trabajen allí recibirán los conectores personales.",
    where: "Dónde se usa",
    whereLead: "Los agentes a los que se lo diste solo lo ven en estos sitios.",
    personal: "Personal",
    personalHint: "En cualquier sitio fuera de un proyecto",
    notIn: (projects) => `no se usa en ${list(projects)}`,
    onlyInProjects: "no se usa fuera de los proyectos",
    nowhere: "No se usa en ningún sitio, así que ningún agente ve sus herramientas.",
    perProject: "Una copia por proyecto",
    perProjectHint: "Para un conector que depende de su carpeta. Cada copia recibe la de su proyecto.",
    manage: "Añadir o quitar proyectos",
    alsoIn: "Incluir los ajustes de la carpeta de un proyecto",
    look: "Leer esta carpeta",
  },
};
