//! The one error that services return. Its message is written for the person or model that reads it.

use std::fmt;

use leptos::server_fn::{
    codec::JsonEncoding,
    error::{FromServerFnError, ServerFnErrorErr},
};
use serde::{Deserialize, Serialize};

pub type Result<T, E = AppError> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    Invalid,
    Unauthorized,
    Forbidden,
    NotFound,
    Conflict,
    /// The message is what the user must agree to first.
    Unconfirmed,
    TooLarge,
    RateLimited,
    Unavailable,
    Internal,
}

impl ErrorCode {
    pub fn because(self, message: impl fmt::Display) -> AppError {
        AppError { code: self, message: message.to_string() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppError {
    pub code: ErrorCode,
    pub message: String,
}

impl AppError {
    pub fn invalid(message: impl fmt::Display) -> Self {
        ErrorCode::Invalid.because(message)
    }

    pub fn not_found(what: &str) -> Self {
        ErrorCode::NotFound.because(format_args!("That {what} does not exist."))
    }

    pub fn signed_out() -> Self {
        ErrorCode::Unauthorized.because("Sign in first.")
    }

    pub fn offline() -> Self {
        ErrorCode::Unavailable
            .because("The server could not be reached. Check your connection and try again.")
    }
}

impl fmt::Display for AppError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for AppError {}

impl FromServerFnError for AppError {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        match error {
            ServerFnErrorErr::Request(_) | ServerFnErrorErr::Deserialization(_) => Self::offline(),
            other => Self::invalid(other),
        }
    }
}

#[cfg(feature = "ssr")]
mod server {
    use agentworks_sandbox::{FolderError, PathError, SandboxError};
    use agentworks_sql::{SqlError, rusqlite};
    use axum::{
        Json,
        http::StatusCode,
        response::{IntoResponse, Response},
    };

    use super::{AppError, ErrorCode};

    impl AppError {
        /// Logs the cause, which may name paths or queries, and tells the caller only that it failed.
        pub fn internal(cause: impl std::fmt::Display) -> Self {
            tracing::error!(%cause, "internal error");
            ErrorCode::Internal.because("Something went wrong on the server. Its log has the cause.")
        }

        pub fn status(&self) -> StatusCode {
            match self.code {
                ErrorCode::Invalid => StatusCode::BAD_REQUEST,
                ErrorCode::Unauthorized => StatusCode::UNAUTHORIZED,
                ErrorCode::Forbidden => StatusCode::FORBIDDEN,
                ErrorCode::NotFound => StatusCode::NOT_FOUND,
                ErrorCode::Conflict => StatusCode::CONFLICT,
                ErrorCode::Unconfirmed => StatusCode::PRECONDITION_REQUIRED,
                ErrorCode::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
                ErrorCode::RateLimited => StatusCode::TOO_MANY_REQUESTS,
                ErrorCode::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
                ErrorCode::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            }
        }
    }

    impl IntoResponse for AppError {
        fn into_response(self) -> Response {
            (self.status(), Json(serde_json::json!({ "error": self }))).into_response()
        }
    }

    macro_rules! convert {
        ($with:expr => $($error:ty),+) => {$(
            impl From<$error> for AppError {
                fn from(error: $error) -> Self {
                    $with(error)
                }
            }
        )+};
    }
    convert!(Self::internal => sqlx::Error, rusqlite::Error, serde_json::Error, tower_sessions::session::Error);
    convert!(Self::invalid => PathError, SqlError, agentworks_table::TableError);
    convert!(|error| ErrorCode::Unavailable.because(error) => SandboxError);

    impl From<std::io::Error> for AppError {
        fn from(error: std::io::Error) -> Self {
            match error.kind() {
                std::io::ErrorKind::StorageFull => ErrorCode::Unavailable
                    .because("The server's disk is full. Free some space and try again."),
                _ => Self::internal(error),
            }
        }
    }

    impl From<FolderError> for AppError {
        fn from(error: FolderError) -> Self {
            match error {
                FolderError::Io { source, .. } => source.into(),
                FolderError::NotFound(_) => ErrorCode::NotFound.because(error),
                FolderError::Exists(_) => ErrorCode::Conflict.because(error),
                FolderError::Outside(_) => ErrorCode::Forbidden.because(error),
                FolderError::NotAFile(_) | FolderError::NotAFolder(_) => Self::invalid(error),
            }
        }
    }
}
