version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocritic
    - misspell
    - revive
    - unconvert
  settings:
    # The layers of docs/architecture.md, lowest first. A package imports only from those below its own.
    depguard:
      rules:
        vocabulary:
          files: ["${base-path}/server/{trace,files,cputime,csource,toolchain,broker,sanitizer}/*.go", "!$test"]
          list-mode: lax
          deny: &upwards
            - {pkg: fizz/server/, desc: "a package imports only from the layers below its own; see docs/architecture.md"}
            - {pkg: fizz/bench/, desc: the product does not know its benchmarks}
            - {pkg: github.com/urfave/cli, desc: flags belong in cmd/}
        parts:
          files: ["${base-path}/server/{abi,cc,suite,symbols,tree,analysis,solver,solver/model,hints,mutate,optimizer,shrink}/*.go", "!$test"]
          list-mode: lax
          allow: [
            fizz/server/trace$, fizz/server/files$, fizz/server/cputime$, fizz/server/csource$,
            fizz/server/toolchain$, fizz/server/broker$, fizz/server/sanitizer$, fizz/server/solver/model$]
          deny: *upwards
        formats:
          files: ["${base-path}/server/{program,build,output,task,selection,cluster}/*.go", "!$test"]
          list-mode: lax
          allow: [
            fizz/server/trace$, fizz/server/files$, fizz/server/cputime$, fizz/server/csource$,
            fizz/server/toolchain$, fizz/server/broker$, fizz/server/sanitizer$, fizz/server/solver/model$, fizz/server/abi$,
            fizz/server/cc$, fizz/server/suite$, fizz/server/symbols$, fizz/server/tree$,
            fizz/server/analysis$, fizz/server/solver$, fizz/server/hints$, fizz/server/mutate$,
            fizz/server/optimizer$, fizz/server/shrink$]
          deny: *upwards
        state:
          files: ["${base-path}/server/{coverage,executor,results,status,paper}/*.go", "!$test"]
          list-mode: lax
          allow: [
            fizz/server/trace$, fizz/server/files$, fizz/server/cputime$, fizz/server/csource$,
            fizz/server/toolchain$, fizz/server/broker$, fizz/server/sanitizer$, fizz/server/solver/model$, fizz/server/abi$,
            fizz/server/cc$, fizz/server/suite$, fizz/server/symbols$, fizz/server/tree$,
            fizz/server/analysis$, fizz/server/solver$, fizz/server/hints$, fizz/server/mutate$,
            fizz/server/optimizer$, fizz/server/shrink$, fizz/server/program$, fizz/server/build$,
            fizz/server/output$, fizz/server/task$, fizz/server/selection$, fizz/server/cluster$]
          deny: *upwards
        services:
          files: ["${base-path}/server/{engine,triage,ledger,corpus,remote,report,export,doctor}/*.go", "!$test"]
          list-mode: lax
          allow: [
            fizz/server/trace$, fizz/server/files$, fizz/server/cputime$, fizz/server/csource$,
            fizz/server/toolchain$, fizz/server/broker$, fizz/server/sanitizer$, fizz/server/solver/model$, fizz/server/abi$,
            fizz/server/cc$, fizz/server/suite$, fizz/server/symbols$, fizz/server/tree$,
            fizz/server/analysis$, fizz/server/solver$, fizz/server/hints$, fizz/server/mutate$,
            fizz/server/optimizer$, fizz/server/shrink$, fizz/server/program$, fizz/server/build$,
            fizz/server/output$, fizz/server/task$, fizz/server/selection$, fizz/server/cluster$,
            fizz/server/coverage$, fizz/server/executor$, fizz/server/results$, fizz/server/status$,
            fizz/server/paper$]
          deny: *upwards
        jobs:
          files: ["${base-path}/server/{auto,replay,merge}/*.go", "!$test"]
          list-mode: lax
          allow: [
            fizz/server/trace$, fizz/server/files$, fizz/server/cputime$, fizz/server/csource$,
            fizz/server/toolchain$, fizz/server/broker$, fizz/server/sanitizer$, fizz/server/solver/model$, fizz/server/abi$,
            fizz/server/cc$, fizz/server/suite$, fizz/server/symbols$, fizz/server/tree$,
            fizz/server/analysis$, fizz/server/solver$, fizz/server/hints$, fizz/server/mutate$,
            fizz/server/optimizer$, fizz/server/shrink$, fizz/server/program$, fizz/server/build$,
            fizz/server/output$, fizz/server/task$, fizz/server/selection$, fizz/server/cluster$,
            fizz/server/coverage$, fizz/server/executor$, fizz/server/results$, fizz/server/status$,
            fizz/server/paper$, fizz/server/engine$, fizz/server/triage$, fizz/server/ledger$,
            fizz/server/corpus$, fizz/server/remote$, fizz/server/report$, fizz/server/export$,
            fizz/server/doctor$]
          deny: *upwards
        campaign:
          files: ["${base-path}/server/campaign/*.go", "!$test"]
          list-mode: lax
          allow: [
            fizz/server/trace$, fizz/server/files$, fizz/server/cputime$, fizz/server/csource$,
            fizz/server/toolchain$, fizz/server/broker$, fizz/server/sanitizer$, fizz/server/solver/model$, fizz/server/abi$,
            fizz/server/cc$, fizz/server/suite$, fizz/server/symbols$, fizz/server/tree$,
            fizz/server/analysis$, fizz/server/solver$, fizz/server/hints$, fizz/server/mutate$,
            fizz/server/optimizer$, fizz/server/shrink$, fizz/server/program$, fizz/server/build$,
            fizz/server/output$, fizz/server/task$, fizz/server/selection$, fizz/server/cluster$,
            fizz/server/coverage$, fizz/server/executor$, fizz/server/results$, fizz/server/status$,
            fizz/server/paper$, fizz/server/engine$, fizz/server/triage$, fizz/server/ledger$,
            fizz/server/corpus$, fizz/server/remote$, fizz/server/report$, fizz/server/export$,
            fizz/server/doctor$, fizz/server/auto$, fizz/server/replay$, fizz/server/merge$]
          deny: *upwards
        # A package of server/ that is in no layer, and does not serve tests, may import nothing.
        place-the-package-in-a-layer:
          files:
            - "${base-path}/server/**"
            - "!${base-path}/server/{trace,files,cputime,csource,toolchain,broker,sanitizer}/*.go"
            - "!${base-path}/server/{abi,cc,suite,symbols,tree,analysis,solver,solver/model,hints,mutate,optimizer,shrink}/*.go"
            - "!${base-path}/server/{program,build,output,task,selection,cluster}/*.go"
            - "!${base-path}/server/{coverage,executor,results,status,paper}/*.go"
            - "!${base-path}/server/{engine,triage,ledger,corpus,remote,report,export,doctor}/*.go"
            - "!${base-path}/server/{auto,replay,merge}/*.go"
            - "!${base-path}/server/campaign/*.go"
            - "!${base-path}/server/{fake,build/buildtest,executor/executortest,broker/brokertest}/*.go"
          allow: [nothing$]
        search:
          files: ["${base-path}/server/{auto,paper,selection,analysis,solver,hints,mutate,optimizer,tree,coverage}/*.go", "!$test"]
          deny:
            - {pkg: os, desc: a search knows nothing of files and processes}
            - {pkg: fizz/server/executor, desc: a search runs inputs through a trace.Runner}
            - {pkg: fizz/server/output, desc: the campaign writes the results}
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
