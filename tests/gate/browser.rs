//! The HTML report in a real browser.

use serde_json::{Value, json};

use crate::{formats::full_of_markup, program::Folder};

/// Nothing but the file is opened, and no name resolves.
const CHROMIUM: &str = "chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
    --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile --dump-dom";

/// What `function`, a JavaScript function's body, gives on the page in `r.html`.
fn in_browser(folder: &Folder, function: &str) -> Value {
    let script = format!(
        "<script>const all = (selector) => [...document.querySelectorAll(selector)];
        const texts = (selector) => all(selector).map((element) => element.textContent).filter(Boolean);
        document.documentElement.textContent = encodeURIComponent(JSON.stringify((() => {{ {function} }})()));</script>"
    );
    folder.write("driven.html", folder.read("r.html") + &script);
    let page = folder.shell(&format!("{CHROMIUM} driven.html")).stdout;
    let answer = page.split(['<', '>']).find(|part| part.starts_with("%7B")).unwrap_or_else(|| panic!("{page:.2000}"));
    serde_json::from_str(&percent_encoding::percent_decode_str(answer).decode_utf8().unwrap()).unwrap()
}

#[test]
#[ignore = "needs chromium"]
fn among_two_thousand_runs_the_failure_is_shown_first_and_can_be_clicked_through() {
    let folder = Folder::with(&[("s.yaml", "subject: {apply: hello.yaml}\nfaults: [{throttled: {times: 2}}]")]);
    let [sound, broken] = ["", "--fault out-of-memory"].map(|flags| folder.runs(&format!("s.yaml {flags}")).remove(0));
    let place = |number: usize| {
        let mut run = if number == 1501 { broken.clone() } else { sound.clone() };
        (run["scenario"], run["cloud"]) =
            (json!(format!("s{}", number / 4)), json!(["gcp", "aws", "civo", "kind"][number % 4]));
        run
    };
    folder.write("r.json", json!({"runs": Vec::from_iter((0..2000).map(place))}));
    folder.run("report r.json --html r.html").assert(1, &[]);
    let seen = in_browser(&folder, include_str!("click-through.js"));
    assert_eq!(seen["banner"], json!(["✕ 1 scenario failed, only on aws"]));
    assert_eq!((&seen["firstRow"], &seen["title"]), (&json!("s375"), &json!(["s375 on aws"])));
    assert!(seen["reason"][0].as_str().unwrap().contains("out of memory"), "{seen}");
    assert_eq!(seen["lanes"], json!(["subject", "steps", "faults", "requests", "retries", "pods"]));
    assert!(seen["picked"][0].as_str().unwrap().contains("429"), "{seen}");
    assert_eq!((&seen["lanesWithWord"], &seen["rowsWithWord"]), (&json!(["steps", "pods"]), &json!(["s499"])));
    assert_eq!(seen["titleAfterClick"], json!(["s499 on kind"]));
}

#[test]
#[ignore = "needs chromium"]
fn markup_in_results_is_shown_as_text() {
    let folder = full_of_markup();
    folder.run("report r.json --html r.html").assert(1, &[]);
    let seen = in_browser(&folder, "return {images: all('img').length, said: texts('.output')[0]};");
    assert_eq!(seen["images"], 0);
    assert!(seen["said"].as_str().unwrap().starts_with("</script><img src=x"), "{seen}");
}
