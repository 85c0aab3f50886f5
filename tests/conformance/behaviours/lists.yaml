# Selectors, pages, resource versions and watches.
define:
  - &three
    - {POST /api/v1/~/configmaps: {metadata: {name: a, labels: {tier: web, size: "1"}}}, quiet: true, as: a}
    - {POST /api/v1/~/configmaps: {metadata: {name: b, labels: {tier: db, size: "10"}}}, quiet: true, as: b}
    - {POST /api/v1/~/configmaps: {metadata: {name: c, labels: {blank: ""}}}, quiet: true, as: c}
behaviours:
  labels-by-equality:
    - *three
    - GET /api/v1/~/configmaps?labelSelector=tier=web
    - GET /api/v1/~/configmaps?labelSelector=tier!=web
    - GET /api/v1/~/configmaps?labelSelector=tier==db,size=1
    - GET /api/v1/~/configmaps?labelSelector=blank=
  labels-by-set:
    - *three
    - GET /api/v1/~/configmaps?labelSelector=tier+in+(web,db)
    - GET /api/v1/~/configmaps?labelSelector=tier+notin+(web),!blank
    - GET /api/v1/~/configmaps?labelSelector=blank+in+()
    - GET /api/v1/~/configmaps?labelSelector=blank+in+(a,)
    - GET /api/v1/~/configmaps?labelSelector=size%3E5
    - GET /api/v1/~/configmaps?labelSelector=size%3C5,tier
  label-selectors-that-do-not-parse:
    - GET /api/v1/~/configmaps?labelSelector==a
    - GET /api/v1/~/configmaps?labelSelector=a,
    - GET /api/v1/~/configmaps?labelSelector=a+b
    - GET /api/v1/~/configmaps?labelSelector=a=b=c
    - GET /api/v1/~/configmaps?labelSelector=a+in+b
    - GET /api/v1/~/configmaps?labelSelector=a+in+(b
    - GET /api/v1/~/configmaps?labelSelector=a+in+(
    - GET /api/v1/~/configmaps?labelSelector=a+in+(b,
    - GET /api/v1/~/configmaps?labelSelector=a=(
    - GET /api/v1/~/configmaps?labelSelector=!
    - GET /api/v1/~/configmaps?labelSelector=!a=b
    - GET /api/v1/~/configmaps?labelSelector=a%3Eb
    - GET /api/v1/~/configmaps?labelSelector=-a=b
    - GET /api/v1/~/configmaps?labelSelector=a=-b
  fields-of-metadata:
    - *three
    - GET /api/v1/~/configmaps?fieldSelector=metadata.name=b
    - GET /api/v1/~/configmaps?fieldSelector=metadata.name!=b,metadata.name!=a
    - GET /api/v1/configmaps?fieldSelector=metadata.namespace==$ns
    - GET /api/v1/~/configmaps?fieldSelector=metadata.namespace=default
  field-selectors-that-do-not-parse:
    - GET /api/v1/~/configmaps?fieldSelector=metadata.name
    - GET /api/v1/~/configmaps?fieldSelector=metadata.name=a=b
    - GET /api/v1/~/configmaps?fieldSelector=metadata.name=a%5Cb
  fields-that-cannot-be-selected:
    - GET /api/v1/~/configmaps?fieldSelector=a=b
    - GET /api/v1/~/pods?fieldSelector=a=b
    - GET /api/v1/~/secrets?fieldSelector=a=b
    - GET /api/v1/~/services?fieldSelector=a=b
    - GET /api/v1/~/events?fieldSelector=a=b
    - GET /api/v1/~/replicationcontrollers?fieldSelector=a=b
    - GET /api/v1/nodes?fieldSelector=metadata.namespace=b
    - GET /api/v1/namespaces?fieldSelector=metadata.namespace=b
    - GET /api/v1/persistentvolumes?fieldSelector=metadata.namespace=b
    - GET /apis/batch/v1/~/jobs?fieldSelector=a=b
    - GET /apis/batch/v1/~/cronjobs?fieldSelector=a=b
    - GET /apis/apps/v1/~/deployments?fieldSelector=a=b
    - GET /apis/apps/v1/~/statefulsets?fieldSelector=a=b
    - GET /apis/apps/v1/~/replicasets?fieldSelector=status.replicas=1
    - GET /apis/events.k8s.io/v1/~/events?fieldSelector=a=b
    - GET /apis/certificates.k8s.io/v1/certificatesigningrequests?fieldSelector=a=b
    - GET /apis/resource.k8s.io/v1/resourceslices?fieldSelector=a=b
  pages:
    - *three
    - {GET /api/v1/~/configmaps?limit=2: , as: page}
    - GET /api/v1/~/configmaps?limit=2&continue=${page.metadata.continue}
    - GET /api/v1/~/configmaps?limit=3
    - GET /api/v1/~/configmaps?limit=-1
    - {GET /api/v1/~/configmaps?limit=1: , accept: table}
  pages-are-consistent:
    - *three
    - {GET /api/v1/~/configmaps?limit=1: , as: page}
    - {DELETE /api/v1/~/configmaps/b: , quiet: true}
    - {MERGE /api/v1/~/configmaps/c: {data: {k: v}}, quiet: true}
    - {POST /api/v1/~/configmaps: {metadata: {name: bb}}, quiet: true}
    - GET /api/v1/~/configmaps?continue=${page.metadata.continue}
  pages-with-a-selector:
    - *three
    - {GET /api/v1/~/configmaps?limit=2&labelSelector=tier: , as: page}
    - GET /api/v1/~/configmaps?limit=2&labelSelector=tier&continue=${page.metadata.continue}
  bad-continue-tokens:
    - *three
    - {GET /api/v1/~/configmaps?limit=1: , as: page, quiet: true}
    - GET /api/v1/~/configmaps?continue=not*a*token
    - GET /api/v1/~/configmaps?continue=garbage
    - GET /api/v1/~/configmaps?continue=e30
    - GET /api/v1/~/configmaps?continue=${page.metadata.continue}&resourceVersion=1
    - GET /api/v1/~/configmaps?continue=${page.metadata.continue}&resourceVersion=1&resourceVersionMatch=Exact
  lists-at-a-version:
    - *three
    - GET /api/v1/~/configmaps?resourceVersion=${b.metadata.resourceVersion}&resourceVersionMatch=Exact
    - GET /api/v1/~/configmaps?resourceVersion=${b.metadata.resourceVersion}&limit=5
    - GET /api/v1/~/configmaps?resourceVersion=${c.metadata.resourceVersion}&resourceVersionMatch=NotOlderThan
    - GET /api/v1/~/configmaps?resourceVersion=0&limit=1
    - GET /api/v1/~/configmaps/a?resourceVersion=0
  versions-that-make-no-sense:
    - GET /api/v1/~/configmaps?resourceVersion=text
    - GET /api/v1/~/configmaps/a?resourceVersion=text
    - GET /api/v1/~/configmaps?resourceVersion=text&watch=true
    - GET /api/v1/~/configmaps?resourceVersionMatch=Exact
    - GET /api/v1/~/configmaps?resourceVersionMatch=Exact&resourceVersion=0
    - GET /api/v1/~/configmaps?resourceVersionMatch=Newest&resourceVersion=1
    - GET /api/v1/~/configmaps?sendInitialEvents=true
    - GET /api/v1/~/configmaps?watch=true&sendInitialEvents=true
    - GET /api/v1/~/configmaps?watch=true&resourceVersionMatch=Exact&resourceVersion=1
  versions-in-the-future:
    - GET /api/v1/~/configmaps?resourceVersion=999999999
  watch-begins-with-what-is-there:
    - *three
    - {GET /api/v1/~/configmaps?watch=true: , events: 3}
    - {GET /api/v1/~/configmaps?watch=1&resourceVersion=0&labelSelector=tier=db: , events: 1}
  watch-from-a-version:
    - *three
    - {MERGE /api/v1/~/configmaps/a: {data: {k: v}}, quiet: true}
    - {DELETE /api/v1/~/configmaps/a: , quiet: true}
    - GET /api/v1/~/configmaps?watch=true&resourceVersion=${b.metadata.resourceVersion}:
      events: 3
  watch-sees-objects-enter-and-leave:
    - *three
    - {GET /api/v1/~/configmaps?watch=true&labelSelector=tier=web: , open: changes, events: 1}
    - {MERGE /api/v1/~/configmaps/b: {metadata: {labels: {tier: web}}}, quiet: true}
    - {MERGE /api/v1/~/configmaps/c: {data: {k: v}}, quiet: true}
    - {MERGE /api/v1/~/configmaps/a: {metadata: {labels: {tier: null}}}, quiet: true}
    - {READ changes: , events: 2}
  watch-by-its-old-path:
    - *three
    - {GET /api/v1/watch/~/configmaps/b: , events: 1}
    - {GET /api/v1/watch/~/configmaps: , events: 3}
    - GET /api/v1/~/configmaps/b?watch=true
  watch-ends-on-time:
    - *three
    - GET /api/v1/~/configmaps?watch=true&timeoutSeconds=1&fieldSelector=metadata.name=absent
  watch-list:
    - *three
    - {GET /api/v1/~/configmaps?watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true: , events: 4}
    - {GET /apis/apps/v1/~/deployments?watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true: , events: 1}
  watch-with-bookmarks-is-a-watch-list:
    - *three
    - {GET /api/v1/~/configmaps?watch=true&allowWatchBookmarks=true&timeoutSeconds=2: , events: 4}
  watch-without-initial-events:
    - *three
    - {GET /api/v1/~/configmaps?watch=true&sendInitialEvents=false&resourceVersionMatch=NotOlderThan: , open: changes}
    - {DELETE /api/v1/~/configmaps/b: , quiet: true}
    - {READ changes: , events: 1}
  watch-as-a-table:
    - *three
    - {GET /api/v1/~/configmaps?watch=true&allowWatchBookmarks=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan: , accept: table, events: 4}
  watch-of-metadata:
    - *three
    - {GET /api/v1/~/configmaps?watch=true: , accept: "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1", events: 1}
    - {GET /api/v1/~/configmaps?watch=true&timeoutSeconds=1: , accept: application/yaml}
