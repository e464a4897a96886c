use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Duration;

use super::*;

/// The summary of the saved fit, which any table beside it must match.
fn whole_fit(desk: &Desk) -> String {
    for table in ["parameters", "draws", "summary"] {
        if let Ok(saved) = fs::read_to_string(desk.path(&format!("results/{table}.csv"))) {
            assert!(saved == desk.succeed(&format!("summary results --format csv --table {table}")).out, "{table}");
        }
    }
    desk.succeed("summary results --format csv").out
}

#[test]
fn a_kill_while_saving_leaves_a_whole_fit() {
    let desk = Desk::new();
    for seed in 1..12 {
        desk.succeed("fit study --out results");
        let mut command = desk.command(ISOMIX, &format!("fit study --out results --seed 1{seed}"));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !desk.path("results/.isomix/staging").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(200));
        }
        std::thread::sleep(Duration::from_micros(200 * seed * seed));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(whole_fit(&desk).lines().count(), 13);
    }
}

/// A limit on the size of files stands in for the disk.
#[test]
fn a_full_disk_keeps_the_earlier_fit_and_still_prints_the_new() {
    let desk = Desk::new();
    let earlier = desk.succeed("fit study --out results --format csv").out;
    let script = "trap '' XFSZ; ulimit -f 40; exec \"$0\" fit study --out results --seed 2";
    let Outcome { status, out, err } = outcome(desk.command("sh", "-c").args([script, ISOMIX]));
    assert!(status == Some(1) && err.contains("could not save to `results`") && err.contains("Make room"), "{err}");
    assert!(out.contains("Lemming") && !desk.path("results/.isomix/staging").exists());
    assert_eq!(whole_fit(&desk), earlier);
}

#[test]
fn a_read_only_folder_is_found_before_sampling() {
    let desk = Desk::new();
    let earlier = desk.succeed("fit study --out results --format csv").out;
    let allow = |name: &str, mode: u32| fs::set_permissions(desk.path(name), Permissions::from_mode(mode)).unwrap();
    let mut command = desk.command(desk.path("isomix"), "fit study --out results --seed 2");
    assert!(desk.command("cp", "").args([ISOMIX, "isomix"]).status().unwrap().success());
    if desk.path("").metadata().unwrap().uid() == 0 {
        // Permissions do not bind root.
        allow("", 0o755);
        command.uid(65534);
    }
    allow("results", 0o555);
    let Outcome { status, out, err } = outcome(&mut command);
    allow("results", 0o755);
    assert!(
        status == Some(1) && out.is_empty() && err.contains("could not save to `results`: permission denied"),
        "{err}"
    );
    assert_eq!(whole_fit(&desk), earlier);
}

#[test]
fn two_fits_into_one_folder_leave_one_of_them() {
    let desk = Desk::new();
    let desk = &desk;
    let start = |seed| move || desk.succeed(&format!("fit study --out results --format csv --seed {seed}")).out;
    let printed =
        std::thread::scope(|scope| [1, 2].map(|seed| scope.spawn(start(seed))).map(|run| run.join().unwrap()));
    assert!(printed.contains(&whole_fit(desk)));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let desk = Desk::new();
    let (_, writer) = std::io::pipe().unwrap();
    let Outcome { status, err, .. } = outcome(desk.command(ISOMIX, "fit study --out results --quiet").stdout(writer));
    assert_eq!((status, err.as_str()), (Some(0), ""));
    assert_eq!(whole_fit(&desk).lines().count(), 13);
}
