# The benchmarks; docs/benchmark.md describes their variables. One that is not set keeps the
# default of its flag.

BENCH := build/bench/bench
.PHONY: $(BENCH) bench-tools bench bench-programs bench-libraries bench-bugs bench-without bench-quick \
	bench-libraries-without bench-go bench-scale bench-soak bench-ordeal bench-network bench-unit

# $(call bench_flag,FLAG,VARIABLE) passes a variable on, unless it is empty or only in the
# environment, where names such as TIME mean other things.
bench_flag = $(if $(filter-out environment,$(origin $2)),$(if $($2),--$1 '$(value $2)'))
BENCH_RUN = $(call bench_flag,time,TIME) $(call bench_flag,out,OUT)
BENCH_TASKS = $(call bench_flag,tasks,TASKS) $(call bench_flag,filter,FILTER)

$(BENCH):
	@$(GO) build -buildvcs=false -o $@ ./bench

# Runs make again because the compiler's variables are read before setup installs it.
bench-tools:
	@scripts/setup.sh bench
	@$(MAKE) -s all $(BENCH)

BENCH_COMPARE = $(call bench_flag,time,TIME) $(call bench_flag,tools,TOOLS) \
	$(call bench_flag,seeds,SEEDS) $(call bench_flag,cores,CORES) $(call bench_flag,cache,CACHE)
BENCH_LIBRARIES = $(call bench_flag,sanitize,SANITIZE) $(call bench_flag,fixed-time,FIXED_TIME) \
	$(call bench_flag,profile-time,PROFILE_TIME)
BENCH_PROGRAMS = $(BENCH) run $(BENCH_COMPARE) $(BENCH_TASKS) $(call bench_flag,out,OUT)

# One recipe, so that make -j does not run both at once. TASKS and FILTER choose among programs,
# and so leave the libraries out.
bench: bench-tools
	$(BENCH_PROGRAMS)
	$(if $(strip $(BENCH_TASKS)),,$(BENCH) libraries $(BENCH_COMPARE) $(BENCH_LIBRARIES) \
		$(if $(call bench_flag,out,OUT),--out '$(OUT)/libraries'))

bench-programs: bench-tools
	$(BENCH_PROGRAMS)

bench-libraries: bench-tools
	$(BENCH) libraries $(BENCH_COMPARE) $(BENCH_LIBRARIES) $(call bench_flag,filter,FILTER) \
		$(call bench_flag,out,OUT)

.PHONY: bench-diff
bench-diff: bench-tools
	$(BENCH) diff $(BENCH_RUN) $(call bench_flag,filter,FILTER) $(call bench_flag,lines,LINES) \
		$(call bench_flag,seeds,SEEDS) $(call bench_flag,cores,CORES) $(call bench_flag,cache,CACHE)

bench-bugs: bench-tools
	$(BENCH) bugs $(BENCH_COMPARE) $(call bench_flag,filter,FILTER) $(call bench_flag,out,OUT)

# One column with everything, and one without each technique.
GOAL = branches
COMMA = ,
BENCH_WITHOUT = $(BENCH_RUN) $(call bench_flag,seeds,SEEDS) $(call bench_flag,cores,CORES) \
	$(call bench_flag,cache,CACHE) --tools 'all=--goal $(GOAL)$(foreach name,$(WITHOUT),$(COMMA)$(name)=--goal $(GOAL) --without $(name))'

bench-without: WITHOUT = distances constants structure paddings states stepping assumptions deepening prolonging steering \
	solver dependencies strings substitution linear bisection spaces chain repair extrapolation bits \
	descent flips restart
bench-without: bench-tools
	$(BENCH) run $(BENCH_WITHOUT) $(BENCH_TASKS)

bench-libraries-without: WITHOUT = tokens acceptance keywords lookups completion hints spelling trimming prospects hazards solver length
bench-libraries-without: FIXED_TIME = 0
bench-libraries-without: PROFILE_TIME = 0
bench-libraries-without: bench-tools
	$(BENCH) libraries $(BENCH_WITHOUT) $(BENCH_LIBRARIES) $(call bench_flag,filter,FILTER)

bench-quick: TIME = 4s
bench-quick: SEEDS = 1
bench-quick: bench-programs

bench-go: setup
	@$(MAKE) -s all
	go test -run '^$$' -bench . -benchmem -p 1 ./server/...

SCALE = rate jobs growth idle snapshot build
bench-scale: bench-tools
	@for what in $(SCALE); do \
		if [ $$what = build ]; then \
			$(BENCH) scale build $(BENCH_TASKS) $(call bench_flag,out,OUT); \
		else \
			$(BENCH) scale $$what $(BENCH_RUN) $(call bench_flag,flags,FLAGS); \
		fi || exit; \
	done

bench-soak: bench-tools
	$(BENCH) scale soak $(BENCH_RUN) $(call bench_flag,program,PROGRAM) $(call bench_flag,flags,FLAGS) \
		$(call bench_flag,strategy,STRATEGY) $(call bench_flag,max-memory,MAX_MEMORY)

bench-ordeal: setup
	@$(MAKE) -s all $(BENCH)
	$(BENCH) ordeal $(BENCH_RUN) $(call bench_flag,kills,KILLS) $(call bench_flag,regions,REGIONS) \
		$(call bench_flag,programs,PROGRAMS) $(call bench_flag,seed,SEED)

bench-network: setup
	@$(MAKE) -s all
	go run -buildvcs=false ./bench/network $(call bench_flag,tasks,TASKS) $(call bench_flag,seeds,SEEDS) \
		$(call bench_flag,out,OUT) $(if $(call bench_flag,flags,FLAGS),$(FLAGS))

bench-unit:
	@scripts/setup.sh bench-unit
	@$(MAKE) -s all $(BENCH)
	$(BENCH) unit $(call bench_flag,filter,FILTER) $(call bench_flag,seed,SEED) $(call bench_flag,out,OUT)
