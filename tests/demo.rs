//! The plaza, and `throng demo` driven on a virtual display.

mod support;

mod demo {
    #[cfg(target_os = "linux")]
    mod desktop;
    mod plaza;
    #[cfg(target_os = "linux")]
    mod window;
}
