about: What the containers of the client scripts do on the real node, told to the simulator.
given:
  images:
    example.test/busybox:1:
      logs: [listening]
      exec:
        echo hi: {stdout: "hi\n"}
        "false": {code: 1}
    example.test/busybox:2: {logs: [migrated]}
    example.test/busybox:3: {logs: [no database], exits-with: 3}
    example.test/sigill: {exits-with: 132}
    example.test/absent*: {fails: image-pull-fails}
