//! The `forward` step, through a real kubelet.

use tempfile::TempDir;

use crate::support::{bootstrap, kubectl, succeeding};

const PLAN: &str = r#"
namespace: forward
steps:
  - name: site
    apply:
      objects:
        - apiVersion: apps/v1
          kind: Deployment
          metadata: {name: site}
          spec:
            selector: {matchLabels: {app: site}}
            template:
              metadata: {labels: {app: site}}
              spec:
                terminationGracePeriodSeconds: 0
                containers:
                  - name: site
                    image: example.test/busybox:1
                    command: [sh, -c, "mkdir /site; hostname >/site/name; exec httpd -f -p 8080 -h /site"]
                    readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
  - {name: port, needs: site, forward: {pod: app=site, port: 8080}}
  - name: use
    needs: port
    run:
      retry: false
      env: {URL: "${steps.port.url}/name"}
      command:
        - sh
        - -ec
        - |
          curl -fsS -o first "$URL"
          kubectl -n forward delete pods --all
          curl -fsS --retry 30 --retry-all-errors --retry-delay 1 -o second "$URL"
"#;

#[test]
#[ignore = "needs a real node"]
fn one_port_leads_to_the_pod_that_replaces_the_first() {
    let home = TempDir::new().unwrap();
    kubectl("create namespace forward");
    std::fs::write(home.path().join("plan.yaml"), PLAN).unwrap();
    succeeding(&mut bootstrap(home.path().join("plan.yaml"), home.path(), &[]));
    let [first, second] = ["first", "second"].map(|name| std::fs::read_to_string(home.path().join(name)).unwrap());
    assert!(first.starts_with("site-") && second.starts_with("site-") && first != second, "{first} {second}");
}
