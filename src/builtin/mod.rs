//! A cast of characters made by code, so that nothing needs downloading.
#![forbid(unsafe_code)]
