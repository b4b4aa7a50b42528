import type { programs as english } from "../en/programs";
import { grammarOf, rich } from "../grammar";

const { list, number, plural } = grammarOf("es");

const SET_UP_AGAIN = "Aplica el cambio de abajo para arreglarlo.";

export const programs: typeof english = {
  found: {
    title: "Conectores que ya tienes",
    summary: "Tómalos prestados de Claude Code y Codex, o cópialos de otros programas",
    lead: "Usa lo que ya configuraste en otro sitio. Ningún agente lo recibe hasta que tú se lo des.",
    borrowed: "Prestados",
    borrowedLead:
      "Lo que está conectado en Claude Code o Codex funciona aquí sin volver a iniciar sesión. Cada llamada pasa antes por el control de Venia.",
    terms: (program) =>
      `La sesión se queda en ${program} y Venia nunca la recibe. Las peticiones pueden salir de este equipo, y se aplica tu contrato con el proveedor de ese programa.`,
    termsOfBoth:
      "Las sesiones se quedan en cada programa y Venia nunca las recibe. Se aplica tu contrato con el proveedor de ese programa.",
    check: "Volver a comprobar",
    checking: "Comprobando…",
    onThisMachine: (program) => `${program} en este equipo`,
    notInstalled: "No está instalado.",
    count: (count) =>
      count > 0
        ? plural(count, "Se encontró # conector.", "Se encontraron # conectores.")
        : "No se encontró ningún conector.",
    failed: (program) =>
      `${program} no ha podido listar sus conectores. Corrige la causa y vuelve a comprobar.`,
    account: "De tu cuenta",
    server: "De sus ajustes",
    remedies: {
      pending: "Aún se está iniciando. Espera un momento y vuelve a comprobar.",
      account: {
        claude: (name) =>
          rich`Reconecta ${name} en claude.ai, en Ajustes, Conectores. Luego vuelve a comprobar.`,
        codex: (name) =>
          rich`Ejecuta «codex login» y reconecta ${name} en ChatGPT, en Ajustes, Aplicaciones. Luego vuelve a comprobar.`,
      },
      signIn: {
        claude: (name) =>
          rich`En Claude Code, escribe /mcp, elige ${name} e inicia sesión. Luego vuelve a comprobar.`,
        codex: (name) => rich`Ejecuta «codex mcp login ${name}» en una terminal. Luego vuelve a comprobar.`,
      },
      failed: (program, name) =>
        rich`En ${program}, escribe /mcp para ver por qué falla ${name}. Arréglalo allí y vuelve a comprobar.`,
    },
    borrow: "Añadir a Venia",
    states: { ready: "Listo", needs_sign_in: "Sin sesión", failed: "Con fallos", pending: "Iniciando…" },
  },
  copying: {
    title: "Copiar de otros programas",
    lead: "Venia lee los ajustes de Claude Desktop, Cursor, VS Code, Gemini CLI y Windsurf, y te muestra lo que encuentra. Sus archivos no se modifican.",
    look: "Buscar conectores",
    lookAgain: "Volver a buscar",
    none: "No se encontró ningún conector en los ajustes de otros programas.",
    unreadable: "Venia no ha podido leer esto y lo ha dejado como estaba:",
    block: "Bloque mcpServers",
    blockHint:
      "Pégalo desde el README del servidor. No se ejecuta nada hasta que hayas visto la vista previa.",
    preview: "Vista previa",
    nonePasted: "Ese texto no describe ningún servidor que Venia pueda añadir.",
    count: (count) => plural(count, "# conector encontrado", "# conectores encontrados"),
    forProject: (folder) => `para ${folder}`,
    keys: (names) => `Claves: ${names.join(", ")}`,
    nameHere: "Nombre en Venia",
    already: "Ya está en Venia",
    disabled: "Apagado allí",
    added: "Añadido",
    submit: (count) =>
      count > 0 ? plural(count, "Añadir # conector", "Añadir # conectores") : "Añadir conectores",
    consequence:
      "Un programa se ejecuta en este equipo, con tu usuario. Las peticiones a un servicio salen de él y se rigen por su política de privacidad. Las claves se guardan cifradas y no vuelven a mostrarse.",
  },
  notices: {
    title: (count) => plural(count, "# conector nuevo", "# conectores nuevos"),
    badge: (count) => plural(count, "# nuevo", "# nuevos"),
    nothingOn: "No se ha activado nada.",
    decideIn: (agents) => rich`Abre ${agents} para elegir qué puede usar.`,
    dismiss: "Descartar",
    meaning: (agent) =>
      `«Permitir» da el conector solo a ${agent} y, por tanto, a todo cliente que se conecte como ese agente. «Ahora no» oculta aquí la línea.`,
    allow: "Permitir",
    notNow: "Ahora no",
  },
  clients: {
    title: "Programas de este equipo",
    lead: "Venia puede registrarse en ellos, sin que tengas que copiar un token.",
    easiest: (programs) =>
      rich`Lo más fácil: deja que Venia configure ${programs} por ti. O hazlo a mano aquí abajo.`,
    usedBy: (programs) => rich`Configurado en ${programs}, sin necesidad de token.`,
    setUp: (program) => `Configurar ${program}`,
    connectsAs: (agent) => `Se conecta como ${agent}`,
    registered: "Se conecta a Venia",
    notSetUp: "Está en este equipo, aún sin configurar",
    notFound: "No se encuentra en este equipo",
    toMend: (count) => `${number(count)} por arreglar`,
    change: "Qué va a cambiar",
    again: "Cambiar la configuración",
    changeLead: (program) =>
      `Registra Venia en ${program} para que cada acción pregunte una sola vez y, si el programa lo admite, alarga su espera para que te dé tiempo a responder. No se escribe nada hasta que lo apliques.`,
    agentHint: (program) => `${program} se conecta como este agente y solo ve lo que tú le das.`,
    newAgent: (name) => `${name} (nuevo)`,
    move: "Trasladar sus servidores a Venia",
    moveHint: (names) =>
      `Llama directamente a ${list(names)}, sin pasar por Venia. Los que arranquen en Venia se dan a este agente; los demás se quedan.`,
    block: "Bloquear las llamadas directas a los conectores de su cuenta",
    blockHint: "Esas tampoco pasan por Venia. Dale los conectores prestados y los usará a través de ella.",
    noChange: "No hace falta cambiar ningún archivo.",
    apply: "Aplicar el cambio",
    done: (program) => `${program} está configurado. Reinícialo para que tome el cambio.`,
    moved: (names) => `Trasladado a Venia: ${list(names)}.`,
    madeProjects: (names) =>
      `${plural(names.length, "Proyecto nuevo", "Proyectos nuevos")}: ${list(names)}. Un conector que añadas después solo funcionará allí si marcas el proyecto en su página.`,
    left: (name) => rich`${name} se queda donde está.`,
    grantNext: (agent) => `Elige qué puede usar ${agent}`,
    undoTitle: "Deshacer la configuración",
    undoLead: (program) => `Restaura lo que Venia cambió en ${program}. Antes verás el cambio.`,
    undo: "Deshacer",
    undoRemoves:
      "Si el agente se creó al configurarlo, se quita junto con sus reglas. También los conectores trasladados, salvo que los tenga algún agente que quede.",
    restore: "Restaurar los ajustes",
    undone: (program) => `Se han restaurado los ajustes de ${program}. Reinícialo para que tome el cambio.`,
    diagnosis: "Diagnóstico",
    allWell: "Sus ajustes están bien.",
    findings: {
      unreadable: {
        problem: (cause) => rich`Sus ajustes tienen un error: ${cause}`,
        remedy: "Corrige ese archivo. Hasta entonces, Venia no lo toca.",
      },
      not_registered: { problem: (file) => rich`Venia no está registrada en ${file}.`, remedy: SET_UP_AGAIN },
      program_gone: {
        problem: (path) => rich`Inicia Venia como ${path}, que no se encuentra.`,
        remedy: SET_UP_AGAIN,
      },
      other_program: { problem: (path) => rich`Inicia otra copia de Venia, ${path}.`, remedy: SET_UP_AGAIN },
      disabled: {
        problem: (file) => rich`Venia está desactivada en ${file}.`,
        remedy: "Actívala en los ajustes MCP de ese programa y quita allí toda regla que la deniegue.",
      },
      short_timeout: {
        problem: (seconds) =>
          rich`Abandona una llamada a los ${seconds} segundos, quizá antes de que respondas a la solicitud.`,
        remedy: SET_UP_AGAIN,
      },
      asks_twice: {
        problem: (file) =>
          rich`Pregunta por su cuenta antes de usar Venia, así que cada acción pregunta dos veces. El ajuste está en ${file}.`,
        remedy: "Aplica el cambio de abajo y quita en ese programa toda regla que pregunte por Venia.",
      },
      skips_gate: {
        problem: (names) => rich`Llama directamente a estos servidores, sin pasar por Venia: ${names}.`,
        remedy: "Marca abajo «Trasladar sus servidores a Venia» y aplica el cambio.",
      },
      block_idle: {
        problem: (setting) =>
          rich`${setting} desactiva sus hooks, así que los conectores de su cuenta no pasan por Venia.`,
        remedy: "Quita ese ajuste en el programa.",
      },
    },
  },
};
