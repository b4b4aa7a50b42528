//! The words that judgements rest on: English first, then Spanish after a blank line.
//!
//! Nouns are listed in the singular. A word missing from a list of reads costs a card, while one missing
//! from a list of changes may cost more, so those lists are generous.

use crate::words::Words;

macro_rules! words {
    ($($word:ident)+) => { Words(&[$(stringify!($word)),+]) };
}

// What a tool does.

pub const READ_VERBS: Words = words! {
    browse check compare count describe diff download explain fetch find get grep inspect list look lookup ls
    peek preview query read retrieve return search show stat summarize view whoami

    buscar comparar consultar contar describir leer listar mostrar obtener ver
};

/// Nouns that make a name a read without any verb, as in `directory_tree`.
pub const REPORTS: Words = words! {
    detail history info log metadata metric overview stat status summary tree

    detalle estado historial resumen
};

pub const CHANGE_VERBS: Words = words! {
    accept ack acknowledge acquire activate add append apply approve assign attach ban cancel claim click clone
    configure confirm connect consume create deactivate decline decrement dequeue detach disable disconnect
    dismiss drag duplicate edit enable enqueue ensure fill finalize generate hide increment init initialize
    insert install invalidate join kick leave login logout make manage mark migrate modify move mutate mute
    navigate notify pause persist pop press promote provision publish put reboot redeploy register reject remove
    rename renew reopen reorder replace rerun resend resize resolve restart restore resume retry revert rollback
    rotate save send set submit subscribe suspend sync toggle unarchive unassign unblock unlink unlock unpin
    unpublish unset unsubscribe update upgrade upload upsert write

    activar actualizar agregar anadir añadir aprobar asignar cambiar cancelar cerrar crear desactivar editar
    enviar escribir guardar insertar instalar invitar mandar marcar modificar mover publicar quitar reemplazar
    renombrar responder subir
};

/// Verbs that are as often the thing being read: `post_message` changes something, `get_post` does not.
pub const CHANGE_VERBS_OR_NOUNS: Words = words! {
    archive block book build call change checkout close comment commit complete copy deploy dispatch draft
    export flag follow fork forward grant import invite label launch like link lock merge open order patch pin
    post push react record refresh release reply run scale schedule share sign star start stop store switch tag
    trigger type use vote watch
};

/// Deleting, overwriting for good, moving money and running code.
pub const DESTRUCTIVE_VERBS: Words = words! {
    del delete destroy drop erase expunge flush kill overwrite prune purge reset revoke rm rmdir terminate
    truncate uninstall wipe
    buy pay sell withdraw
    eval evaluate exec execute

    borrar comprar destruir ejecutar eliminar pagar reembolsar sobrescribir transferir vaciar vender
};

pub const DESTRUCTIVE_VERBS_OR_NOUNS: Words = words! {
    bash charge cleanup clear discard empty payout purchase refund shell transfer trash
};

/// Removing one of these only undoes a tie between two things. Removing anything else deletes it.
pub const TIES: Words = words! { assignee collaborator label link member reaction reviewer star tag };

/// Creating one of these moves money.
pub const PAYMENTS: Words = words! { charge payment payout purchase refund transfer withdrawal };

/// Verbs that are destructive when given a program.
pub const RUN_VERBS: Words = words! { query run };

/// Words that join two things a tool does.
pub const CONJUNCTIONS: Words = words! {
    and or then

    luego o y
};

/// Words that turn a read verb into something else, as in `check_out`.
pub const PARTICLES: Words = words! { in off out };

pub const QUERY_LANGUAGES: Words = words! { cypher gql graphql sparql sql };

// Secrets.

pub const SECRETS: Words = words! {
    apikey bypass connection_string connection_uri cookie credential env jwt kubeconfig passphrase password
    secret storage_state token variable
    access_key api_key client_key deploy_key encryption_key license_key private_key publishable_key sdk_key
    service_key signing_key ssh_key

    clave contrasena contraseña credencial secreto
};

/// To get one of these is to be let in: something is granted, whatever the verb.
pub const ACCESS: Words = words! { access_link access_to login_link magic_link presigned signed_url };

/// Phrases in which such a word means something else.
pub const NOT_SECRETS: Words = words! { count_token design_token token_count token_price token_usage };

/// Exact names of folders and files, at any depth of a path.
pub const SECRET_PLACES: Words = Words(&[".aws", ".gnupg", ".kube", ".ssh", "environ", "secrets", "shadow"]);

/// File names, with or without a further ending: `.env` and `.env.local`.
#[rustfmt::skip]
pub const SECRET_FILES: Words = Words(&[
    ".dev.vars", ".env", ".envrc", ".git-credentials", ".htpasswd", ".netrc", ".npmrc", ".pgpass", ".pypirc",
    "credentials", "id_dsa", "id_ecdsa", "id_ed25519", "id_rsa", "kubeconfig", "secrets",
]);

pub const SECRET_EXTENSIONS: Words = words! { env jks kdbx key keystore p12 p8 pem pfx ppk tfstate tfvars };

/// Endings of the files that lie beside secrets and are meant to be shared.
pub const SHARED_EXTENSIONS: Words = words! { example pub sample template };

// What a parameter is for.

pub const ACTIONS: Words = words! {
    action method op operation subcommand verb

    accion acción operacion operación
};

pub const COMMANDS: Words = words! {
    arg argv cmd cmdline code command commandline script shell

    comando
};

/// Whole names of parameters that hold a program.
pub const PROGRAMS: Words = words! {
    cmd code command javascript js python script statement

    codigo código comando
};

pub const PATHS: Words = words! {
    attachment cwd dest destination dir directories directory dirname dst file filename filepath folder glob
    path pathname root source src target workdir

    archivo carpeta destino directorio fichero origen ruta
};

pub const FILES: Words = words! {
    attachment file

    archivo fichero
};

pub const FILE_NAMES: Words = words! { file_name filename };

pub const SAVING: Words = words! {
    save saved write written

    guardar
};

pub const OUTPUTS: Words = words! {
    dest destination download export out outdir outfile output

    destino salida
};

pub const ADDRESSES: Words = words! {
    domain endpoint host hostname href ip link origin server site uri url web webhook website

    dominio enlace servidor sitio
};

pub const PORTS: Words = words! {
    port

    puerto
};

pub const PATTERNS: Words = words! { glob pattern regex };

/// Where a call goes, besides [`PATHS`] and [`ADDRESSES`]: people, ways to reach them, ways to pass
/// something on, places to talk and places to keep things.
pub const DESTINATIONS: Words = words! {
    account approver assignee attendee audience beneficiary collaborator contact customer follower guest invitee
    member owner participant payee people person receiver recipient reviewer subscriber user username watcher
    address callback email fax handle iban mailbox mobile msisdn phone tel telephone wallet
    bcc broadcast cc forward invite mention notify redirect replyall share sharing to visibility
    channel chat conversation group guild inbox queue room space team topic
    board branch bucket calendar cluster collection database db drive environment namespace org organization
    parent project region repo repositories repository schema service sheet spreadsheet table tenant workspace

    calendario canal contacto correo cuenta destinatario grupo para proyecto repositorio tabla telefono teléfono
    usuario
};

/// Words that open something to all, as a name or as an option's value.
pub const AUDIENCES: Words = words! { anyone everybody everyone public };

/// What can carry a whole message, with recipients of its own.
pub const ENVELOPES: Words = words! {
    eml envelope header mime raw rfc

    cabecera
};

/// Endings of names that say how a call is done, or what it files away, and not where.
pub const OPTIONS: Words = words! {
    alignment categories category currency cursor direction emoji encoding filter font format icon kind label lang
    language level locale mode order pattern priority queries query reaction search selector severity side sort
    state status style tag theme thread timezone type unit
    border bullet button confidence contrast family modifier strategy
    block cell row value

    estado etiqueta formato idioma prioridad tipo valor
};

/// Endings of options that hold a time, an amount or a colour.
pub const MEASURES: Words = words! {
    after at before date datetime day deadline due duration end ms second since start time timeout timestamp ts
    until zone
    amount byte count depth height index length limit line offset page price quantity size width
    color colour

    cantidad fecha hora limite límite
};

/// Endings of names that pick out the thing a call acts on.
pub const IDENTIFIERS: Words = words! { arn guid id slug uuid };

/// What a call says, as opposed to where it goes.
pub const CONTENT: Words = words! {
    body caption comment content description explanation heading html instruction markdown message msg note
    prompt question rationale reason subject summary text title

    asunto contenido cuerpo descripcion descripción mensaje texto titulo título
};
