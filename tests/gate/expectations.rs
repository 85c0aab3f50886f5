//! What a scenario can expect, and how a mismatch is shown.

use rstest::rstest;

use crate::{MAP, program::Folder};

const OBJECTS: &str = r#"
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: correct-horse}}
---
apiVersion: v1
kind: Service
metadata: {name: web, labels: {tier: front}}
spec: {ports: [{name: http, port: 80}, {name: https, port: 443}]}
"#;

fn expecting(expect: &str) -> Folder {
    let scenario = format!("subject: {{apply: objects.yaml}}\nchecks: []\nexpect: {expect}");
    Folder::with(&[("objects.yaml", OBJECTS), ("s.yaml", &scenario)])
}

#[test]
fn what_holds_passes() {
    let expect = r#"
  exit-code: 0
  says: [{$regex: '^\d of 1 step'}, STEP DONE]
  never-says: {$regex: 'fail(ed|s)'}
  output: 1 of 1 step done
  absent: service/api-*
  present: service/w*
  requests: [{match: {kind: Service}, after: 1h, count: 0}]
  order: [{verb: get}, {kind: Service}]
  objects:
    secret/login: {stringData: {password: correct-horse}}
    default/service/web:
      metadata: {labels: {$exactly: {tier: front}}, annotations: {debug: {$absent: true}}, uid: {$absent: false}}
      spec:
        ports: [{protocol: TCP}, {name: http, port: 80.0}] # the first must give way to the second
        clusterIP: {$regex: '^10\.'}
        externalIPs: []
        externalName: null
        type: {$not: LoadBalancer}
    svc/w*b: {spec: {ports: {$ordered: [{port: 80}, {port: {$regex: '^44'}}]}}}"#;
    expecting(expect).run("run s.yaml").assert(0, &[]);
}

#[rstest]
#[case("{objects: {svc/web: {spec: {ports: [{name: https, port: 8443}]}}}}", &["svc/web does not match", "name: https\n", "-     port: 8443\n", "+     port: 443\n"])]
#[case("{objects: {svc/web: {spec: {ports: [{port: 80}, {port: 80}]}}}}", &["+   - port: 443"])]
#[case("{objects: {svc/web: {spec: {ports: {$ordered: [{port: 443}, {port: 80}]}}}}}", &["does not match"])]
#[case("{objects: {svc/web: {spec: {ports: {$not: [{port: 80}]}}}}}", &["does not match"])]
#[case("{objects: {svc/web: {spec: {ports: []}}}}", &["does not match"])]
#[case("{objects: {svc/web: {metadata: {labels: {tier: null}}}}}", &["+     tier: front"])]
#[case("{objects: {svc/web: {metadata: {labels: {tier: {$regex: '^back'}}}}}}", &["+     tier: front"])]
#[case("{objects: {svc/web: {sepc: {type: ClusterIP}}}}", &["- sepc:"])]
#[case("{objects: {svc/api: {}}}", &["there is no such object"])]
#[case("{absent: 'service/w*'}", &["to be absent"])]
#[case("{exit-code: 3}", &["expected exit code 3, but got 0"])]
#[case("{not-before: 1h}", &["no sooner than after 1h"])]
#[case("{says: {$regex: '^done'}}", &["expected it to say"])]
#[case("{output: all done}", &["- all done\n", "+ 1 of 1 step done\n"])]
#[case("{order: [{kind: Service}, {verb: get}]}", &["before {verb: get} (- expected, + found)"])]
fn what_does_not_hold_is_shown(#[case] expect: &str, #[case] texts: &[&str]) {
    expecting(expect).run("run s.yaml").assert(1, texts);
}

#[rstest]
#[case("{objects: {svc/web: {spec: {$regx: a}}}}", "did you mean `$regex`")]
#[case("{objects: {svc/web: {spec: {$regex: '('}}}}", "unclosed group")]
#[case("{objects: {svc/web: {spec: {$regex: a, type: b}}}}", "only key")]
#[case("{objects: {web: {}}}", "expected KIND/NAME")]
#[case("{never-says: {error: denied}}", "in quotes")]
fn a_pattern_that_could_mislead_is_refused(#[case] expect: &str, #[case] text: &str) {
    expecting(expect).run("run s.yaml").assert(2, &["s.yaml:3", text]);
}

#[rstest]
fn a_diff_shows_no_secret(
    #[values("{stringData: {password: battery-staple}}", "{$exactly: {}}", "{data: []}")] pattern: &str,
) {
    let folder = expecting(&format!("{{objects: {{secret/login: {pattern}}}}}"));
    let ran = folder.run("run s.yaml --json r.json --html r.html");
    ran.assert(1, &["[another secret]"]);
    let all = [ran.stdout, folder.read("r.json"), folder.read("r.html")].concat();
    for secret in ["correct-horse", "Y29ycmVjdC1ob3JzZQ", "battery-staple"] {
        assert!(!all.contains(secret), "{secret}");
    }
}

#[test]
fn a_command_has_its_own_exit_code() {
    let folder = Folder::with(&[(
        "s.yaml",
        "subject: {command: [sh, -c, 'echo no; exit 7']}\nexpect: {exit-code: 7, output: 'no'}",
    )]);
    assert_eq!(folder.runs("s.yaml --unconfined")[0]["verdict"], "passed");
}

#[rstest]
fn given_takes_files(#[values("base/map.yaml", "[base]", "{files: base}", "{objects: [base/map.yaml]}")] given: &str) {
    let scenario = format!("given: {given}\nsubject: {{apply: objects.yaml}}\nchecks: []\nexpect: {{present: cm/one}}");
    let folder = Folder::with(&[("objects.yaml", OBJECTS), ("base/map.yaml", MAP), ("s.yaml", &scenario)]);
    folder.run("run s.yaml").assert(0, &[]);
}

#[rstest]
#[case(true, 0)]
#[case(false, 1)]
fn a_folder_is_applied_to_any_depth_if_asked(#[case] recursive: bool, #[case] code: i32) {
    let scenario = format!("subject: {{apply: k8s, recursive: {recursive}}}\nchecks: []\nexpect: {{present: cm/one}}");
    let files = [("k8s/a.yaml", OBJECTS), ("k8s/b/c/map.yaml", MAP), ("k8s/.old/x.yaml", "{"), ("s.yaml", &scenario)];
    Folder::with(&files).run("run s.yaml").assert(code, &[]);
}
