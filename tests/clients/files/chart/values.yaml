image: example.test/busybox:1
greeting: hello
hook:
  image: example.test/busybox:2
  script: echo migrated
