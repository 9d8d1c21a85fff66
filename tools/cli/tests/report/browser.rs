//! The report in a real browser, worked by `driver.js`.

use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use crate::{edit, run, simulated};

const HOSTILE: &str = "</script><img src=x onerror=document.title='hacked'><!--";

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn the_report_shows_the_match_and_names_stay_text() {
    let folder = simulated("door");
    let folder = folder.path();
    for name in ["server", "Thief", "Guard"] {
        edit(&folder.join(format!("out/{name}.trace.jsonl")), |text| {
            let text = text.replace("Thief", HOSTILE).replace("equip", "__proto__");
            text.as_bytes()[..text.len() - 9].into()
        });
    }
    run(folder, &["report", "out", "--out", "page.html"], 0);
    fs::remove_dir_all(folder.join("out")).unwrap();
    let page = folder.join("page.html");
    edit(&page, |text| format!("{text}<script>{}</script>", include_str!("driver.js")).into());

    let mut chromium = Command::new(env::var("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    // It will not start as root otherwise.
    chromium.args((fs::metadata(&page).unwrap().uid() == 0).then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", folder.join("profile").display()));
    let output = chromium.arg("--window-size=1400,1000").arg(&page).output().unwrap();
    let dom = String::from_utf8(output.stdout).unwrap();
    let found = dom.rsplit("<script id=\"found\" type=\"text/plain\">").next().unwrap();
    let found: Value = found.split("</script>").next().unwrap().parse().expect("the driver ran");

    assert_eq!(found["injected"], json!([0, "Cuecast report"]));
    assert_eq!(found["warnings"], 3);
    assert_eq!(found["totals"], json!([["Cue", HOSTILE, "Guard"], ["__proto__", "2/2", "1/2"]]));
    let sealed = "not sent: walls and shut doors keep it out";
    assert_eq!(found["reasons"], json!([["Times", "Outcome"], ["1", sealed], ["1", "heard"]]));
    let [shut, open] = [&found["shut"], &found["open"]];
    assert_eq!([&shut["plays"], &open["plays"]], [2, 3]);
    assert_eq!(shut["guard"][5], "behind the walls of `vault`, with `door` shut");
    assert_eq!([&open["guard"][1], &open["guard"][5]], ["heard", "through `door`"]);
    // The door is red while it is shut, and the chart has Guard's line.
    assert!(shut["red"].as_u64() > Some(20) && open["red"] == 0, "{found}");
    assert!(found["charted"].as_u64() > Some(200), "{found}");
    // Guard is silent until the second play, which comes from the left.
    let [before, left, right] = [0, 1, 2].map(|index| found["energy"][index].as_f64().unwrap());
    assert!(before < 1e-3 && left > 2.0 * right && right > 0.0, "{found}");
}
