//! Which cloud and which tool a report comes from.

use serde_json::Value;

use super::read::Dump;
use crate::engine::json::text;

/// What only that cloud's clusters, kubeconfigs and tools have in their names. An image's registry says nothing.
const CLOUDS: [(&str, &[&str]); 10] = [
    (
        "aws",
        &[
            "eks.amazonaws.com",
            "-eks-",
            "arn:aws:eks",
            ".compute.internal",
            ".ec2.internal",
            "ebs.csi.aws.com",
            "aws-iam-authenticator",
            "executable aws ",
            "eksctl",
            "aws_auth",
            "aws_eks",
            "aws eks",
            "aws:///",
            " EKS",
        ],
    ),
    (
        "gcp",
        &[
            " gke-",
            "\"gke-",
            "/gke-",
            "-gke.",
            "gke_",
            ".gke.io",
            "cloud.google.com/gke",
            "gcloud container",
            "gce://",
            " GKE",
        ],
    ),
    (
        "azure",
        &[
            "azmk8s.io",
            " aks-",
            "\"aks-",
            "/aks-",
            "kubernetes.azure.com",
            ".csi.azure.com",
            "az aks",
            "azure:///",
            " AKS",
        ],
    ),
    ("civo", &["csi.civo.com", "civo_", "civo://", "civo-volume", " Civo"]),
    ("digitalocean", &["k8s.ondigitalocean.com", "doks", "doctl", "csi.digitalocean.com", "digitalocean://", " DOKS"]),
    ("vultr", &["vultr-k8s.com", "csi.vultr.com", "vke.vultr.com", "vultr://", " VKE"]),
    ("akamai", &["linodelke.net", "lke.linode.com", "csi.linode.com", "linode://", " LKE"]),
    ("k3d", &["k3d-", "k3d cluster"]),
    ("k3s", &["+k3s", "/rancher/k3s", "k3s://", "k3s.io/"]),
    ("kind", &["kind-control-plane", "kind-worker", "kind://", "kindest/node", "kind create cluster", "kindnet"]),
];

/// A tool stands before those that it runs or quotes.
const TOOLS: [(&str, &[&str]); 8] = [
    ("ansible", &["FAILED! =>", "TASK ["]),
    ("terraform", &[".tf line ", "terraform apply", "terraform plan", "helm_release"]),
    ("pulumi", &["pulumi", " kubernetes:", "kubernetes:apps/", "kubernetes:core"]),
    ("argocd", &["ComparisonError", "objects failed to apply", "argocd app "]),
    ("flux", &["✗ ", "flux bootstrap", "flux install", "dry-run failed", "Helm install failed"]),
    ("kapp", &["kapp: ", "kapp deploy"]),
    ("helm", &["INSTALLATION FAILED", "UPGRADE FAILED", "helm install", "helm upgrade", "helm.go:"]),
    ("kubectl", &["kubectl ", "Error from server", "Unable to connect to the server", "The connection to the server"]),
];

/// The tool that printed the report.
pub fn tool(words: &str) -> Option<&'static str> {
    TOOLS.iter().find(|(_, marks)| marks.iter().any(|mark| words.contains(mark))).map(|(tool, _)| *tool)
}

/// The cloud with the most marks, and of those the first.
pub fn cloud(words: &str, dump: &Dump) -> Option<&'static str> {
    let nodes = dump.all("Node").take(3).map(Value::to_string);
    let placed = dump.all("Pod").take(50).map(|pod| format!(" {}", text(&pod["spec"]["nodeName"])));
    let objects: String = nodes.chain(placed).collect();
    let count = |marks: &[&str]| marks.iter().filter(|mark| words.contains(**mark) || objects.contains(**mark)).count();
    let counted = CLOUDS.iter().map(|(cloud, marks)| (*cloud, count(marks))).filter(|(_, count)| *count > 0);
    // A k3d cluster is k3s too.
    counted.min_by_key(|(cloud, count)| (*cloud != "k3d", std::cmp::Reverse(*count))).map(|(cloud, _)| cloud)
}
