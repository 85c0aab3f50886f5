//! What a person can do about each cause.

use super::Cause::{self, *};

impl Cause {
    /// The usual remedy, as a sentence.
    pub fn advice(self) -> &'static str {
        match self {
            ApiserverRestart | ConnectionRefused | ConnectionReset | Goaway => {
                "Check that the API server is up at the kubeconfig's address, then run again."
            }
            ConnectionTimeout | TlsHandshakeTimeout | Latency | ReplyLost => {
                "Check the route to the API server (VPN, firewall, load balancer), then run again."
            }
            TlsWrongName => {
                "Use an address that the certificate names, set tls-server-name, or reissue the certificate."
            }
            TlsUntrusted => "Fetch the cluster's kubeconfig again: this one holds another certificate authority.",
            ClockSkew => "Set this machine's clock right; if it is right, renew the API server's certificate.",
            Throttled => "Lower the load on the API server, or the policy's concurrency, then run again.",
            ServerError => "Read the logs of the API server and of any proxy in front of it, then run again.",
            EtcdLeaderChanged | EtcdTimeout => "Check etcd's members and their disks, then run again.",
            RequestTooLarge => "Make the object smaller or split it; sending it again cannot help.",
            Conflict => "Find what else keeps changing the object, stop it, and run again.",
            StaleRead => "Check that every API server has caught up with etcd, then run again.",
            RbacDelayed => "Grant this user the verb on the resource that the message names.",
            WatchExpired | WatchClosed | WatchSilent => {
                "Check what ends long connections to the API server, then run again."
            }
            ApiserviceUnavailable => {
                "Bring the APIService's backend back, or delete the APIService if it is left over."
            }
            CrdNotEstablished => "Install the CRD, or the operator that makes it, and check the CRD's conditions.",
            ApiRemoved => "Update the manifests to an API version that this cluster serves.",
            WebhookUnavailable => {
                "Bring the webhook's backend up and check that the control plane can reach its port, or delete its \
                 configuration if it is left over."
            }
            AdmissionDenied => "Change the object to satisfy the policy, or ask for an exemption.",
            QuotaExceeded => "Raise the namespace's ResourceQuota, or ask for less.",
            PodSecurity => {
                "Tighten the pod's securityContext, or lower the namespace's pod-security.kubernetes.io/enforce level."
            }
            ServiceAccountDelayed => "Create the ServiceAccount; if it is `default`, check the controller manager.",
            NamespaceTerminating => "Remove what holds up the namespace's deletion, or use another namespace.",
            Leftover => "Delete the old object if nothing in it is needed, or set the policy's replace-leftovers.",
            ContainerExit => "Fix what makes the container exit; its log is the place to start.",
            WrongArchitecture => "Use an image built for the node's CPU, or a multi-architecture one.",
            CommandNotFound => "Correct the container's command, or use an image that has it.",
            OutOfMemory => "Raise the container's memory limit, or make it use less.",
            ImagePullFails => "Check the image's name and tag, the pull secret, and the node's route to the registry.",
            NeverReady => "Find what it is waiting for; if it is only slow, raise the step's timeout.",
            Unschedulable => "Add nodes that fit, or relax the pod's requests, selectors, affinity or tolerations.",
            VolumePending => "Install the storage class's provisioner, or give the claim a class that works.",
            NodeNotReady => "Make the nodes Ready; on a new cluster, install the network plugin first.",
            ExecMissing => "Install the program and put it on PATH, or use a kubeconfig with a token or certificate.",
            ExecFails => "Run the plugin by hand and fix what it reports; usually that means logging in again.",
            ExecHangs => "Run the plugin by hand: it may be waiting for a login, which it cannot ask for here.",
            ExecOldVersion => "Update the plugin, and write the kubeconfig again with it.",
            TokenExpires => "Renew the credential, and check that the cluster knows this identity.",
            KubeconfigMissing => "Write the kubeconfig there, or point KUBECONFIG at it.",
            KubeconfigInvalid => "Correct the kubeconfig, or fetch it again.",
            ServiceUnavailable => "Check that the service is up and reachable, then run again.",
            ToolFails => "Fix what the tool reports, then run again.",
            PortForwardDrops => "Check that the pod is running, then run again.",
            VaultSealed => "Find what keeps sealing or restarting Vault, then run again.",
            SubjectKilled => "Run it again.",
            InputMissing => "Give the inputs a value, directly or in the inputs file.",
            InvalidObject => "Correct the object as the message says.",
            ObjectMissing => "Create it first, or add it to the plan.",
            FinalizerStuck => {
                "Bring back the controller that owns the finalizer, or remove the finalizer if its work is not needed."
            }
            ToolMissing => "Install the program and put it on PATH, or add a step that downloads it.",
            ChecksumMismatch => "Compare the URL and the checksum with the publisher's; do not use the file meanwhile.",
            ServiceRefuses => "Check the address, and the right to use it.",
            VaultKeysLost => {
                "Vault gives out its keys only once. If you have them, put them into that Secret as root-token, \
                 unseal-key-1 and so on. If not, and Vault holds nothing that you need, delete its storage and its \
                 pod yourself. Then run again."
            }
            JournalUnusable => "Make room for it, or name a folder that can be written with --state. Then run again.",
            AlreadyRunning => "Wait for that run, or end it. Its lock goes with it, so there is nothing to remove.",
            Unknown => "Act on the message above, then run again.",
        }
    }
}
