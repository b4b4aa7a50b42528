//! The one shape that every failure of the API has.

use axum::Json;
use axum::response::{IntoResponse, Response};
use hyper::StatusCode;
use hyper::header::CONTENT_TYPE;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use venia_connectors::{BadEndpoint, Fault};
use venia_gate::Error as GateError;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ErrorCode)]
pub enum Code {
    Unauthorized,
    Forbidden,
    WrongPassphrase,
    WeakPassphrase,
    TooManyAttempts,
    BadLink,
    BadRequest,
    TooLarge,
    NotFound,
    BadName,
    NameTaken,
    BadAddress,
    InsecureAddress,
    BadHeader,
    BadCommand,
    BadFolder,
    BadPaste,
    BadConfig,
    NeedsClientId,
    SignInFailed,
    ConnectorFailed,
    CardClosed,
    BadEdit,
    EditRefused,
    EditNeedsConfirmation,
    NotOffered,
    BadRule,
    UpdateMoved,
    Storage,
    Internal,
}

impl Code {
    fn status(self) -> StatusCode {
        use Code::*;
        match self {
            Unauthorized => StatusCode::UNAUTHORIZED,
            Forbidden | WrongPassphrase | BadLink => StatusCode::FORBIDDEN,
            TooManyAttempts => StatusCode::TOO_MANY_REQUESTS,
            TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            NotFound => StatusCode::NOT_FOUND,
            NameTaken | CardClosed | EditNeedsConfirmation | UpdateMoved => StatusCode::CONFLICT,
            ConnectorFailed | SignInFailed => StatusCode::BAD_GATEWAY,
            Storage => StatusCode::SERVICE_UNAVAILABLE,
            Internal => StatusCode::INTERNAL_SERVER_ERROR,
            WeakPassphrase | BadRequest | BadName | BadAddress | InsecureAddress | BadHeader | BadCommand
            | BadEdit | EditRefused | NotOffered | BadRule | BadFolder | BadPaste | BadConfig
            | NeedsClientId => StatusCode::BAD_REQUEST,
        }
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Error)]
pub struct ApiError {
    pub code: Code,
    /// The whole story, in English.
    pub message: String,
    /// The part that `code` does not tell: a cause, a name, a reason or a card's state.
    #[schema(required)]
    pub detail: Option<String>,
}

impl ApiError {
    pub(crate) fn new(code: Code, message: impl ToString) -> Self {
        Self { code, message: message.to_string(), detail: None }
    }

    pub(super) fn with_detail(self, detail: impl ToString) -> Self {
        Self { detail: Some(detail.to_string()), ..self }
    }
}

impl std::fmt::Display for ApiError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ApiError {}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.code.status(), Json(self)).into_response()
    }
}

impl From<GateError> for ApiError {
    fn from(error: GateError) -> Self {
        let as_code = |code| Self::new(code, &error);
        match &error {
            GateError::NotFound { name, .. } => as_code(Code::NotFound).with_detail(name),
            GateError::BadName => as_code(Code::BadName),
            GateError::NameTaken(name) => as_code(Code::NameTaken).with_detail(name),
            GateError::BadValue(problem) => as_code(Code::BadRequest).with_detail(problem),
            GateError::BadFolder(problem) => as_code(Code::BadFolder).with_detail(problem),
            GateError::CardClosed(state) => as_code(Code::CardClosed).with_detail(state),
            GateError::BadEdit(problem) => as_code(Code::BadEdit).with_detail(problem),
            GateError::EditRefused(reason) => as_code(Code::EditRefused).with_detail(reason),
            GateError::EditNeedsConfirmation(reason) => {
                as_code(Code::EditNeedsConfirmation).with_detail(reason)
            }
            GateError::NotOffered => as_code(Code::NotOffered),
            GateError::BadRule(problem) => as_code(Code::BadRule).with_detail(problem),
            GateError::UpdateMoved => as_code(Code::UpdateMoved),
            GateError::Storage(cause) => as_code(Code::Storage).with_detail(cause),
        }
    }
}

impl From<venia_store::Error> for ApiError {
    fn from(error: venia_store::Error) -> Self {
        GateError::Storage(error).into()
    }
}

impl From<BadEndpoint> for ApiError {
    fn from(error: BadEndpoint) -> Self {
        let as_code = |code| Self::new(code, &error);
        match &error {
            BadEndpoint::Address(problem) => as_code(Code::BadAddress).with_detail(problem),
            BadEndpoint::Insecure => as_code(Code::InsecureAddress),
            BadEndpoint::Header(name) => as_code(Code::BadHeader).with_detail(name),
            BadEndpoint::Command(problem) => as_code(Code::BadCommand).with_detail(problem),
        }
    }
}

impl From<Fault> for ApiError {
    fn from(fault: Fault) -> Self {
        Self::new(Code::ConnectorFailed, format!("the connector did not start: {fault}")).with_detail(fault)
    }
}

impl From<venia_oauth::Error> for ApiError {
    fn from(error: venia_oauth::Error) -> Self {
        let code =
            if error == venia_oauth::Error::NeedsClientId { Code::NeedsClientId } else { Code::SignInFailed };
        Self::new(code, &error).with_detail(error)
    }
}

impl From<venia_hosts::Problem> for ApiError {
    fn from(problem: venia_hosts::Problem) -> Self {
        Self::new(Code::BadConfig, &problem).with_detail(problem)
    }
}

/// Gives the framework's own refusals, which are plain text, the same shape.
pub(super) async fn in_our_words(response: Response) -> Response {
    let status = response.status();
    if !status.is_client_error() || response.headers().get(CONTENT_TYPE) == Some(&venia_mcp::http::JSON) {
        return response;
    }
    let text = axum::body::to_bytes(response.into_body(), 4096).await.unwrap_or_default();
    let cause =
        if text.is_empty() { status.to_string() } else { String::from_utf8_lossy(&text).into_owned() };
    let code = if status == StatusCode::PAYLOAD_TOO_LARGE { Code::TooLarge } else { Code::BadRequest };
    ApiError::new(code, &cause).with_detail(cause).into_response()
}
