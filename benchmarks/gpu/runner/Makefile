# Checks and times the bundle's kernels. Needs an NVIDIA GPU, a C compiler and the CUDA toolkit.
#
#   make -j16            check at the small sizes, time at the large sizes, write results.json
#   make -j16 check      only check; writes check.json
#   make -j16 time       only time; writes time.json
#   make -j16 sanitize   check under compute-sanitizer; writes sanitize.json
KERNELS ?= $(sort $(basename $(notdir $(wildcard cases/*.cu))))
# The shapes of the timed objects: static, dynamic or both.
SHAPES ?= static
# Seconds for each process.
TIMEOUT ?= 30
ifndef ARCH
ARCH := sm_$(subst .,,$(shell nvidia-smi -i 0 --query-gpu=compute_cap --format=csv,noheader))
endif
CUDA_COMPILE ?= nvcc -std=c++17 -O3 --fmad=false -Xcompiler -ffp-contract=off -arch=$(ARCH)
CUDA_LINK ?= nvcc -arch=$(ARCH)
DEVICE ?= $(shell nvidia-smi -i 0 --query-gpu=name,driver_version --format=csv,noheader)

MAKEFLAGS += --no-builtin-rules --silent
.SECONDARY:
.SECONDEXPANSION:
.PHONY: all build check time sanitize time-rows

# The objects of kernel $2 in the directories $1, as libraries. Only variants may be absent.
list_libraries = $(foreach d,$1,$d/$2.so $(patsubst %.o,%.so,$(sort $(wildcard $d/$2@*.o))))
list_rows = $(foreach phase,$1,$(KERNELS:%=rows/%.$(phase)))
# Runs phase $1 of kernel $2 on the directories $3, with the prefix $4. A failure becomes a row.
run_phase = timeout -k 2 $(TIMEOUT) $4 bin/$2 $1 $(call list_libraries,$3,$2) > rows/$2.$1 \
	|| echo "$1 $2 - exit-$$? 0 0 0" | sed s/exit-124/timeout/ >> rows/$2.$1
write_report = cat $(call list_rows,$2) | bin/report $1.json "$(DEVICE)"
OBJECTS = $(wildcard $(foreach d,static dynamic reference,$(foreach k,$(KERNELS),$d/$k.o $d/$k@*.o)))

all: $(call list_rows,check) time-rows bin/report
	$(call write_report,results,time check)

check: $(call list_rows,check) bin/report
	$(call write_report,check,check)

time: time-rows bin/report
	$(call write_report,time,time)

sanitize: $(call list_rows,memcheck racecheck) bin/report
	$(call write_report,sanitize,memcheck racecheck)

build: $(KERNELS:%=bin/%) $(OBJECTS:.o=.so) bin/report | rows

# Nothing else may run during the timing.
time-rows: build $(if $(filter all,$(or $(MAKECMDGOALS),all)),$(call list_rows,check))
	$(foreach k,$(KERNELS),$(call run_phase,time,$k,$(SHAPES));)

rows/%.check: build
	$(call run_phase,check,$*,dynamic)

sanitize_kernel = $(call run_phase,$1,$*,dynamic,compute-sanitizer --tool $1 --error-exitcode 9 \
	--print-limit 5 --log-file $@.log); if grep -q exit- $@; then head -n 30 $@.log || true; fi

rows/%.memcheck: build
	$(call sanitize_kernel,memcheck)

rows/%.racecheck: build
	$(call sanitize_kernel,racecheck)

bin rows:
	mkdir -p $@

bin/report: report.c | bin
	$(CC) -O1 $< -lm -o $@

bin/measure.o: measure.cu $(wildcard *.cuh) | bin
	$(CUDA_COMPILE) -c $< -o $@

# An error in these rules does not stop the other kernels: the missing file is reported as a row.
bin/%.o: cases/%.cu $$(wildcard ports/$$*.cu *.cuh ports/*.cuh) | bin
	-$(CUDA_COMPILE) -I. -c $< -o $@

$(KERNELS:%=bin/%): bin/%: bin/%.o bin/measure.o ports/host-math.o
	-$(CUDA_LINK) $^ -ldl -lm -o $@

%.so: %.o
	-$(CC) -shared $< -lm -lpthread -o $@
