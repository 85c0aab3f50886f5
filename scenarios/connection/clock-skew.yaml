about: A clock that is an hour behind is named as the cause.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - clock-skew
expect: {cause: clock-skew, within: 30s, writes: 0}
