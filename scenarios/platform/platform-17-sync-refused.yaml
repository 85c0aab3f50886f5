about: A sync that is refused is named, in place of a long wait for Vault.
clouds: kind
subject: {plan: platform}
checks: discreet
given:
  objects:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: no-classes}
      spec:
        matchConstraints:
          resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE], resources: [priorityclasses]}]
        validations: [{expression: "false", message: ask the operations team}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: no-classes}
      spec: {policyName: no-classes, validationActions: [Deny]}
expect: {cause: admission-denied, says: [application/foundation, priorityclass/platform, ask the operations team], within: 1m}
