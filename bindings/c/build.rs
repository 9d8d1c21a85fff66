//! Names the shared library, so that a program finds it wherever it is installed.

fn main() {
    let argument = match std::env::var("CARGO_CFG_TARGET_OS").unwrap_or_default().as_str() {
        // Its threads can outlast its handles, so it also stays loaded.
        "linux" | "android" => "-Wl,-soname,libcuecast_c.so,-z,nodelete",
        "macos" => "-Wl,-install_name,@rpath/libcuecast_c.dylib",
        _ => return,
    };
    println!("cargo::rustc-cdylib-link-arg={argument}");
}
