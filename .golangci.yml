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
    # The folders of docs/architecture.md. Each rule lists what a folder may import from server/.
    depguard:
      rules:
        build:
          files: ["${base-path}/server/build/**", "!${base-path}/server/build/doctor/*", "!$test"]
          list-mode: lax
          allow: [fizz/server/build, fizz/server/target/abi$, fizz/server/target/sanitizer$, fizz/server/results/suite$]
          deny: &others
            - {pkg: fizz/server/, desc: "this folder may not import that one; see docs/architecture.md"}
            - {pkg: fizz/bench/, desc: the product does not know its benchmarks}
            - {pkg: github.com/urfave/cli, desc: flags belong in cmd/}
        doctor:
          files: ["${base-path}/server/build/doctor/*", "!$test"]
          list-mode: lax
          allow: [fizz/server/build, fizz/server/target/]
          deny: *others
        target:
          files: ["${base-path}/server/target/**", "!$test"]
          list-mode: lax
          allow: [fizz/server/build$, fizz/server/build/files$, fizz/server/target/]
          deny: *others
        search:
          files: ["${base-path}/server/search/{engine,coverage}/*", "!$test"]
          list-mode: lax
          allow: [fizz/server/search/coverage$, fizz/server/target/]
          deny: *others
        auto:
          files: ["${base-path}/server/search/auto/**", "!$test"]
          list-mode: lax
          allow: [fizz/server/search/auto/, fizz/server/search/coverage$, fizz/server/search/engine$, fizz/server/target/abi$, fizz/server/target/program$, fizz/server/target/trace$]
          deny: *others
        failing:
          files: ["${base-path}/server/search/failing/*", "!$test"]
          list-mode: lax
          allow: [fizz/server/search/auto$, fizz/server/search/coverage$, fizz/server/search/engine$, fizz/server/target/program$, fizz/server/target/trace$]
          deny: *others
        paper:
          files: ["${base-path}/server/search/paper/**", "!$test"]
          list-mode: lax
          allow: [fizz/server/search/paper/, fizz/server/search/engine$, fizz/server/target/trace$]
          deny: *others
        other-tools:
          files: ["${base-path}/server/search/{corpus,merge}/*", "!$test"]
          list-mode: lax
          allow: [fizz/server/build/files$, fizz/server/target/, fizz/server/search/corpus$, fizz/server/search/coverage$, fizz/server/results/output$, fizz/server/results/suite$, fizz/server/results/triage$]
          deny: *others
        results:
          files: ["${base-path}/server/results/**", "!$test"]
          list-mode: lax
          allow: [fizz/server/build/files$, fizz/server/target/, fizz/server/results, fizz/server/search/corpus$, fizz/server/search/coverage$]
          deny: *others
        network:
          files: ["${base-path}/server/network/**", "!$test"]
          list-mode: lax
          allow: [fizz/server/build/files$, fizz/server/target/, fizz/server/network/]
          deny: *others
        campaign:
          files: ["${base-path}/server/campaign/**", "!$test"]
          list-mode: lax
          allow: [fizz/server/build, fizz/server/target/, fizz/server/search/, fizz/server/results/, fizz/server/network/, fizz/server/campaign/]
          deny: *others
        unit:
          files: ["${base-path}/server/unit/**", "!$test"]
          list-mode: lax
          allow: [fizz/server/build/, fizz/server/target/, fizz/server/search/auto/solver$, fizz/server/unit/]
          deny: *others
        no-files-in-a-search:
          files: ["${base-path}/server/search/{auto,failing,paper,coverage}/**", "!$test"]
          deny:
            - {pkg: os, desc: a search knows nothing of files and processes}
        # A package that is in none of the folders may import nothing.
        place-the-package-in-a-folder:
          files:
            - "${base-path}/server/**"
            - "!${base-path}/server/{build,target,results,network,campaign,unit}/**"
            - "!${base-path}/server/search/{engine,coverage,auto,failing,paper,corpus,merge}/**"
          allow: [nothing$]
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
