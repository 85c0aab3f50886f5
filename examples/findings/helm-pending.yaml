about: After a lost reply, helm leaves its release at pending-install, and the same command then fails.
found: rerunnable
subject: {command: [helm, upgrade, --install, web, chart], folder: ../../tests/explore/corpus/files}
faults:
  - reply-lost: {match: {kind: secrets, name: sh.helm.release.v1.web.v1}}
