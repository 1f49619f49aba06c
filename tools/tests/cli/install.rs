//! `gangway install` and `uninstall`, and the Debian package.

use crate::sandbox::{GANGWAY, Sandbox, assert_has};
use serde_json::json;
use std::path::Path;

const TREE: &str = "find p -printf '%p %y %l %m\\n' -type f -exec cksum {} + | sort";

/// Debian's ROCr is installed too, so this also checks which library the program gets.
fn check_program(sandbox: &Sandbox, program: &str, prefix: &str) {
    let library = sandbox.path(prefix).join("lib/libhsa-runtime64.so.1");
    assert_has(&sandbox.ok(&format!("ldd {program}")), &format!("=> {} (", library.display()));
    assert_has(
        &sandbox.ok(&format!("gangway assemble vector_add.hsail && {program} vector_add.brig")),
        "1000000 of 1000000",
    );
}

#[test]
fn projects_build_against_a_prefix_with_spaces_and_accents() {
    let sandbox = Sandbox::new();
    let prefix = "mon préfixe";
    sandbox.ok(&format!("umask 077 && gangway install --prefix '{prefix}'"));
    let built = std::fs::read(Path::new(GANGWAY).with_file_name("libhsa-runtime64.so.1")).unwrap();
    assert!(sandbox.read(&format!("{prefix}/lib/libhsa-runtime64.so")) == built, "the command carries a stale library");
    assert_eq!(sandbox.ok("stat -c %a mon*/include/hsa/hsa.h"), "644\n");

    sandbox.ok(&format!("cmake -B build -DCMAKE_PREFIX_PATH=\"$PWD/{prefix}\" && cmake --build build"));
    check_program(&sandbox, "build/vector_add", prefix);
    // ROCr's package makes programs include the headers without their folder.
    sandbox.write(
        "Makefile",
        "app:\n\tgcc -include hsa.h vector_add.c $(shell pkg-config --cflags --libs hsa-runtime64) -o app",
    );
    sandbox.ok(&format!("PKG_CONFIG_PATH='{prefix}/lib/pkgconfig' make app"));
    check_program(&sandbox, "./app", prefix);

    sandbox.ok(&format!("gangway uninstall --prefix '{prefix}'"));
    assert!(!sandbox.path(prefix).exists());
}

#[test]
fn the_driver_is_registered_and_unregistered() {
    let sandbox = Sandbox::empty();
    sandbox.write("vendors/notes", "");
    let said = sandbox.ok("gangway install --prefix 'p é' --register vendors");
    let setting = said.lines().find_map(|line| line.trim().strip_prefix("for OpenCL:")).unwrap();
    for setting in [setting, "OCL_ICD_VENDORS=vendors"] {
        assert_has(&sandbox.ok(&format!("{setting} clinfo --list")), "Platform #0: Gangway\n");
    }
    sandbox.refused("gangway install --prefix other --register vendors", 1, "gangway.icd is in the way");
    sandbox.ok("gangway install --prefix 'p é' && gangway uninstall --prefix 'p é'");
    assert_eq!(sandbox.ok("find . -mindepth 1 | sort"), "./vendors\n./vendors/notes\n");
}

#[test]
fn files_of_others_are_replaced_only_by_force_and_come_back() {
    let sandbox = Sandbox::empty();
    sandbox.write("p/include/hsa/hsa.h", "theirs");
    sandbox.write("p/lib/libhsa-runtime64.so.1.5.0", "theirs");
    sandbox.ok("mkdir p/share && ln -s libhsa-runtime64.so.1.5.0 p/lib/libhsa-runtime64.so.1");
    let before = sandbox.ok(TREE);
    assert_has(&sandbox.refused("gangway install --prefix p", 1, "--force"), "p/include/hsa/hsa.h");
    sandbox.refused("gangway uninstall --prefix p", 1, "not installed");
    assert_eq!(sandbox.ok(TREE), before);

    let replaced = sandbox.json("gangway install --prefix p --force")["replaced"].take();
    assert_eq!(replaced, json!(["lib/libhsa-runtime64.so.1", "include/hsa/hsa.h"]));
    assert_eq!(sandbox.read("p/lib/libhsa-runtime64.so.1.5.0"), b"theirs");
    assert_eq!(sandbox.json("gangway install --prefix p")["replaced"], json!([]));
    assert_eq!(sandbox.json("gangway uninstall --prefix p")["restored"].as_array().unwrap().len(), 2);
    assert_eq!(sandbox.ok(TREE), before);
}

#[test]
fn an_earlier_version_is_updated_and_changed_files_stay() {
    let sandbox = Sandbox::empty();
    let hash = blake3::hash(b"old").to_string();
    let manifest = json!({"files": {"include/hsa/hsa.h": hash, "include/hsa/gone.h": hash}, "folders": []});
    sandbox.write("p/share/gangway/installed.json", manifest.to_string());
    ["hsa.h", "gone.h"].iter().for_each(|name| sandbox.write(&format!("p/include/hsa/{name}"), "old"));
    sandbox.ok("gangway install --prefix p && grep -q hsa_init p/include/hsa/hsa.h && test ! -e p/include/hsa/gone.h");

    sandbox.write("p/include/hsa/hsa.h", "edited");
    sandbox.write("p/lib/mine", "");
    assert_eq!(sandbox.json("gangway uninstall --prefix p")["kept"], json!(["include/hsa/hsa.h"]));
    assert_eq!(sandbox.ok("find p ! -type d | sort"), "p/include/hsa/hsa.h\np/lib/mine\n");
}

#[test]
fn a_failure_leaves_the_prefix_as_it_was() {
    let sandbox = Sandbox::empty();
    sandbox.write("p/share", "a file where a folder belongs");
    let before = sandbox.ok(TREE);
    sandbox.refused("gangway install --prefix p", 1, "cannot make the folder");
    assert_eq!(sandbox.ok(TREE), before);

    // Setting this folder aside takes away the record's, so the last step fails.
    sandbox.ok("rm p/share && mkdir -p p/include/hsa/hsa.h && ln -s include/hsa/hsa.h p/share");
    sandbox.write("p/lib/libhsa-runtime64.so.1", "theirs");
    let before = sandbox.ok(TREE);
    sandbox.refused("gangway install --prefix p --force", 1, "installed.json");
    assert_eq!(sandbox.ok(TREE), before);
    sandbox.refused("trap '' XFSZ; ulimit -f 8; gangway install --prefix p/new/deep", 1, "cannot write");
    assert_eq!(sandbox.ok(TREE), before);

    sandbox.write("q/share/gangway/installed.json", json!({"files": {"../p/share": ""}, "folders": []}).to_string());
    sandbox.refused("gangway uninstall --prefix q", 1, "installed.json is damaged");
}

#[test]
fn nothing_of_the_users_is_lost() {
    let sandbox = Sandbox::empty();
    // The link is the same as ours.
    sandbox.write("p/include/hsa/hsa.h/inside", "first");
    sandbox.ok("mkdir p/lib64 && ln -s lib64 p/lib && ln -s libhsa-runtime64.so.1 p/lib/libhsa-runtime64.so");
    let before = sandbox.ok(TREE);
    sandbox.ok("gangway install --prefix p --force && echo second > p/include/hsa/hsa.h");
    sandbox.ok("gangway install --prefix p --force");
    let second = "include/hsa/.hsa.h.before-gangway-2";
    assert_eq!(sandbox.json("gangway uninstall --prefix p")["aside"], json!([second]));
    assert_eq!(sandbox.ok(&format!("cat p/{second} && rm p/{second}")), "second\n");
    assert_eq!(sandbox.ok(TREE), before);

    // A folder that has become a link leads to the user's own copies.
    sandbox.ok("gangway install --prefix q && mv q/include/hsa mine && ln -s ../../mine q/include/hsa");
    sandbox.ok("gangway uninstall --prefix q && test -f mine/hsa.h && test ! -e q/lib");
    // An installation that has lost its record is still Gangway's.
    sandbox.ok("gangway install --prefix r && rm r/share/gangway/installed.json && gangway install --prefix r");
    assert_eq!(sandbox.ok("gangway uninstall --prefix r > /dev/null && find r ! -type d"), "");
}

#[test]
fn a_prefix_is_one_that_build_tools_can_take_and_stays_below_destdir() {
    let sandbox = Sandbox::empty();
    for prefix in ["a,b", "a\\b", "a[b", "a|b", "a\rb"] {
        sandbox.refused(&format!("gangway install --prefix '{prefix}'"), 1, "build tools cannot take");
    }
    let said = sandbox.ok(r#"mkdir gone && cd gone && gangway install --prefix "../it's #\"1\" " && rmdir ../gone"#);
    let setting = said.split_once("for pkg-config:").unwrap().1.trim();
    sandbox.ok(&format!(
        r#"eval "gcc -include hsa.h -M -xc /dev/null $({setting} pkg-config --cflags hsa-runtime64)" | grep -F "it's""#
    ));

    sandbox.ok("gangway install --destdir stage --prefix /../x && test -d stage/x/lib && test ! -e x");
    sandbox.ok("mkdir outside && ln -s $PWD/outside stage/opt");
    sandbox.refused("gangway install --destdir stage --prefix /opt/x", 1, "leads out of");
    sandbox.ok("rmdir outside");
}

/// Checks the package that `tools/deb` has left in a copy of the checkout.
pub fn check_package(sandbox: &Sandbox) {
    let control = sandbox.ok("dpkg-deb --field target/gangway_*.deb");
    assert!(control.contains("Depends: libc6") && !control.contains("libhsa"), "{control}");
    sandbox.ok("dpkg-deb --extract target/gangway_*.deb root");
    for file in sandbox.ok("cd root && find . ! -type d").lines() {
        let is_private = file.starts_with("./usr/lib/gangway/") || file.starts_with("./usr/share/doc/gangway/");
        assert!(is_private || file.rsplit('/').next().unwrap().contains("gangway"), "{file} may be ROCr's");
    }
    assert_has(&sandbox.ok("zcat root/usr/share/man/man1/gangway.1.gz"), "Exit status");
    assert_has(&sandbox.ok("zcat root/usr/share/man/man1/gangway-run.1.gz"), r"\-\-grid");
    let prefix = "root/usr/lib/gangway";
    let icd = "root$(readlink root/etc/OpenCL/vendors/gangway.icd)";
    assert_has(&sandbox.ok(&format!("OCL_ICD_VENDORS=$PWD/root$(cat {icd}) clinfo --list")), "Platform #0: Gangway\n");
    assert_has(&sandbox.ok(&format!("cat {prefix}/lib/pkgconfig/*.pc")), "prefix=/usr/lib/gangway\n");
    sandbox.refused(&format!("root/usr/bin/gangway uninstall --prefix {prefix}"), 1, "not installed");
    let flags = format!("$(pkg-config --define-prefix --cflags --libs $PWD/{prefix}/lib/pkgconfig/hsa-runtime64.pc)");
    sandbox
        .ok(&format!("cp root/usr/share/doc/gangway/examples/vector_add.* . && gcc vector_add.c {flags} -o packaged"));
    check_program(sandbox, "./packaged", prefix);
}
