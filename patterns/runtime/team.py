"""The runtime of `polly.parallel`: a team of POSIX threads whose lifetime is one call.

Threads start once the call has accumulated enough work to amortise them, and end when it returns,
so a `fork` loses no state. A team is an array of 64-bit words:

    0 jobs posted   1 function   2 context   3 trip count   4 chunk size
    5 threads started   6 accumulated work   7 failure message   8 iterations claimed
    9 start of the remaining range   10 its end   11 calling thread   12 call number
    13 interrupt token   16 jobs finished   24... thread handles

The caller takes chunks from the start of a range, and the workers from its end. So a repeated loop
keeps its data in the same caches, and expensive final iterations never run last.
"""

from .library_text import CONSTANTS, format_word_addresses

RUN_PARALLEL = "vd.run_parallel"
START_TEAM, JOIN_TEAM = "vd.start_team", "vd.join_team"
WAIT_FOR_COUNTER, WAIT_FOR_CANCELLED = "vd.wait_for_counter", "vd.wait_for_cancelled"
TEAM_WORD_COUNT = 24
"""The number of words before the thread handles."""


def _format_team_fields(**indices: int) -> str:
    return format_word_addresses("team", **indices)


SOURCES = {
    # Spins at first, then yields, then sleeps during long sequential regions.
    WAIT_FOR_COUNTER: f"""
func.func private @sched_yield() -> i32
func.func private @usleep(i32) -> i32
func.func private @vd.wait_for_counter(%counter: !llvm.ptr, %expected: i64) {{{CONSTANTS}
  %max_spins = arith.constant 4000 : i64
  %max_yields = arith.constant 8000 : i64
  %sleep_microseconds = arith.constant 50 : i32
  cf.br ^poll(%c0 : i64)
^poll(%poll_count: i64):
  %current = llvm.load %counter atomic acquire {{alignment = 8 : i64}} : !llvm.ptr -> i64
  %is_reached = arith.cmpi sge, %current, %expected : i64
  cf.cond_br %is_reached, ^done, ^wait
^wait:
  %should_yield = arith.cmpi sgt, %poll_count, %max_spins : i64
  scf.if %should_yield {{
    %should_sleep = arith.cmpi sgt, %poll_count, %max_yields : i64
    scf.if %should_sleep {{
      %sleep_status = func.call @usleep(%sleep_microseconds) : (i32) -> i32
    }} else {{
      %yield_status = func.call @sched_yield() : () -> i32
    }}
  }}
  %next_count = arith.addi %poll_count, %c1 : i64
  cf.br ^poll(%next_count : i64)
^done:
  return
}}""",
    "vd.run_chunks": f"""
func.func private @pthread_self() -> i64
func.func private @vd.run_chunks(%team: !llvm.ptr) {{{CONSTANTS}
{_format_team_fields(function=1, context=2, iterations=3, chunk=4)}
{_format_team_fields(claimed=8, start=9, end=10, caller=11)}
  %self = call @pthread_self() : () -> i64
  %caller_id = llvm.load %caller : !llvm.ptr -> i64
  %is_caller = arith.cmpi eq, %self, %caller_id : i64
  %callee = llvm.load %function : !llvm.ptr -> !llvm.ptr
  %argument = llvm.load %context : !llvm.ptr -> !llvm.ptr
  %trip_count = llvm.load %iterations : !llvm.ptr -> i64
  %count = llvm.load %chunk : !llvm.ptr -> i64
  cf.br ^claim
^claim:
  %claimed_before = llvm.atomicrmw add %claimed, %count monotonic : !llvm.ptr, i64
  %remaining = arith.subi %trip_count, %claimed_before : i64
  %has_remaining = arith.cmpi sgt, %remaining, %c0 : i64
  cf.cond_br %has_remaining, ^run, ^done
^run:
  %size = arith.minsi %count, %remaining : i64
  %first = scf.if %is_caller -> i64 {{
    %from = llvm.atomicrmw add %start, %size monotonic : !llvm.ptr, i64
    scf.yield %from : i64
  }} else {{
    %to = llvm.atomicrmw sub %end, %size monotonic : !llvm.ptr, i64
    %from = arith.subi %to, %size : i64
    scf.yield %from : i64
  }}
  %chunk_end = arith.addi %first, %size : i64
  llvm.call %callee(%argument, %first, %chunk_end) : !llvm.ptr, (!llvm.ptr, i64, i64) -> ()
  cf.br ^claim
^done:
  return
}}""",
    # A job without a function ends the thread.
    "vd.run_worker": f"""
func.func private @vd.run_worker(%team: !llvm.ptr) -> !llvm.ptr {{{CONSTANTS}
{_format_team_fields(function=1, finished=16)}
  cf.br ^wait(%c1 : i64)
^wait(%job: i64):
  call @vd.wait_for_counter(%team, %job) : (!llvm.ptr, i64) -> ()
  %callee = llvm.load %function : !llvm.ptr -> i64
  %is_shutdown = arith.cmpi eq, %callee, %c0 : i64
  cf.cond_br %is_shutdown, ^done, ^run
^run:
  call @vd.run_job(%team) : (!llvm.ptr) -> ()
  %before = llvm.atomicrmw add %finished, %c1 release : !llvm.ptr, i64
  %next_job = arith.addi %job, %c1 : i64
  cf.br ^wait(%next_job : i64)
^done:
  return %null : !llvm.ptr
}}""",
    # If `pthread_create` fails, the team has fewer threads.
    START_TEAM: f"""
func.func private @pthread_self() -> i64
func.func private @pthread_create(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
func.func private @vd.start_team(%team: !llvm.ptr, %threads: i64) {{{CONSTANTS}
{_format_team_fields(started=5, caller=11, handles=TEAM_WORD_COUNT)}
  %self = call @pthread_self() : () -> i64
  llvm.store %self, %caller : i64, !llvm.ptr
  call @vd.inherit_call(%team) : (!llvm.ptr) -> ()
  %worker = llvm.mlir.addressof @vd.run_worker : !llvm.ptr
  %success = arith.constant 0 : i32
  %count = scf.for %k = %c1 to %threads step %c1 iter_args(%n = %c0) -> (i64) : i64 {{
    %handle = llvm.getelementptr %handles[%n] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    %status = func.call @pthread_create(%handle, %null, %worker, %team)
      : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
    %is_created = arith.cmpi eq, %status, %success : i32
    %one = arith.extui %is_created : i1 to i64
    %sum = arith.addi %n, %one : i64
    scf.yield %sum : i64
  }}
  llvm.store %count, %started : i64, !llvm.ptr
  return
}}""",
    RUN_PARALLEL: f"""
func.func private @vd.run_parallel(
    %team: !llvm.ptr, %threads: i64, %callee: !llvm.ptr, %argument: !llvm.ptr, %first: i64,
    %stop: i64, %work: i64, %min_parallel_work: i64, %min_start_work: i64) {{{CONSTANTS}
{_format_team_fields(function=1, context=2, iterations=3, chunk=4, started=5)}
{_format_team_fields(accumulated_work=6, claimed=8, start=9, end=10, finished=16)}
  %trip_count = arith.subi %stop, %first : i64
  %has_iterations = arith.cmpi sgt, %trip_count, %c1 : i64
  %has_enough_work = arith.cmpi sgt, %work, %min_parallel_work : i64
  %is_profitable = arith.andi %has_iterations, %has_enough_work : i1
  cf.cond_br %is_profitable, ^count, ^sequential
^count:
  %before = llvm.load %accumulated_work : !llvm.ptr -> i64
  %is_unstarted = arith.cmpi slt, %before, %min_start_work : i64
  scf.if %is_unstarted {{
    %total = arith.addi %before, %work : i64
    llvm.store %total, %accumulated_work : i64, !llvm.ptr
    %should_start = arith.cmpi sge, %total, %min_start_work : i64
    scf.if %should_start {{
      func.call @vd.start_team(%team, %threads) : (!llvm.ptr, i64) -> ()
    }}
  }}
  %worker_count = llvm.load %started : !llvm.ptr -> i64
  %has_workers = arith.cmpi sgt, %worker_count, %c0 : i64
  cf.cond_br %has_workers, ^parallel, ^sequential
^parallel:
  %c16 = arith.constant 16 : i64
  %chunk_count = arith.muli %threads, %c16 : i64
  %size = arith.ceildivui %trip_count, %chunk_count : i64
  llvm.store %callee, %function : !llvm.ptr, !llvm.ptr
  llvm.store %argument, %context : !llvm.ptr, !llvm.ptr
  llvm.store %trip_count, %iterations : i64, !llvm.ptr
  llvm.store %size, %chunk : i64, !llvm.ptr
  llvm.store %c0, %claimed : i64, !llvm.ptr
  llvm.store %first, %start : i64, !llvm.ptr
  llvm.store %stop, %end : i64, !llvm.ptr
  %earlier_jobs = llvm.atomicrmw add %team, %c1 release : !llvm.ptr, i64
  call @vd.run_chunks(%team) : (!llvm.ptr) -> ()
  %jobs = arith.addi %earlier_jobs, %c1 : i64
  %expected_finished = arith.muli %jobs, %worker_count : i64
  call @vd.wait_for_counter(%finished, %expected_finished) : (!llvm.ptr, i64) -> ()
  call @vd.check_job(%team) : (!llvm.ptr) -> ()
  return
^sequential:
  llvm.call %callee(%argument, %first, %stop) : !llvm.ptr, (!llvm.ptr, i64, i64) -> ()
  return
}}""",
    # After a failure the caller may be inside a job, so that is cancelled and awaited first.
    JOIN_TEAM: f"""
func.func private @pthread_join(i64, !llvm.ptr) -> i32
func.func private @vd.join_team(%team: !llvm.ptr) {{{CONSTANTS}
{_format_team_fields(function=1, started=5, claimed=8, handles=TEAM_WORD_COUNT)}
  %worker_count = llvm.load %started : !llvm.ptr -> i64
  %has_workers = arith.cmpi sgt, %worker_count, %c0 : i64
  cf.cond_br %has_workers, ^cancel, ^done
^cancel:
  %all_claimed = arith.constant 0x4000000000000000 : i64
  llvm.store %all_claimed, %claimed atomic monotonic {{alignment = 8 : i64}} : i64, !llvm.ptr
  %jobs = llvm.load %team : !llvm.ptr -> i64
  %expected_finished = arith.muli %jobs, %worker_count : i64
  call @vd.wait_for_cancelled(%team, %expected_finished) : (!llvm.ptr, i64) -> ()
  llvm.store %null, %function : !llvm.ptr, !llvm.ptr
  %earlier_jobs = llvm.atomicrmw add %team, %c1 release : !llvm.ptr, i64
  scf.for %k = %c0 to %worker_count step %c1 : i64 {{
    %handle_address = llvm.getelementptr %handles[%k] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    %handle = llvm.load %handle_address : !llvm.ptr -> i64
    %status = func.call @pthread_join(%handle, %null) : (i64, !llvm.ptr) -> i32
  }}
  llvm.store %c0, %started : i64, !llvm.ptr
  cf.br ^done
^done:
  return
}}""",
    WAIT_FOR_CANCELLED: f"""
func.func private @vd.wait_for_cancelled(%team: !llvm.ptr, %expected: i64) {{
{_format_team_fields(finished=16)}
  call @vd.wait_for_counter(%finished, %expected) : (!llvm.ptr, i64) -> ()
  return
}}""",
    "vd.run_job": """
func.func private @vd.run_job(%team: !llvm.ptr) {
  call @vd.run_chunks(%team) : (!llvm.ptr) -> ()
  return
}""",
    "vd.check_job": "func.func private @vd.check_job(%team: !llvm.ptr) { return }",
    "vd.inherit_call": "func.func private @vd.inherit_call(%team: !llvm.ptr) { return }",
}

# For a module that can fail: a worker's failure is propagated to the caller after the job.
UNWINDING_SOURCES = {
    "vd.run_job": f"""
func.func private @vd.run_job(%team: !llvm.ptr) {{{CONSTANTS}
{_format_team_fields(failure=7, claimed=8, call=12, token_word=13)}
  %token = llvm.load %token_word : !llvm.ptr -> i64
  call @vd.set_token(%token) : (i64) -> ()
  %number = llvm.load %call : !llvm.ptr -> i64
  %run_chunks = llvm.mlir.addressof @vd.run_chunks : !llvm.ptr
  %message = call @vd.attempt(%run_chunks, %team, %number)
    : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  %failed = llvm.icmp "ne" %message, %null : !llvm.ptr
  scf.if %failed {{
    %all_claimed = arith.constant 0x4000000000000000 : i64
    llvm.store %all_claimed, %claimed atomic monotonic {{alignment = 8 : i64}} : i64, !llvm.ptr
    llvm.store %message, %failure atomic monotonic {{alignment = 8 : i64}} : !llvm.ptr, !llvm.ptr
  }}
  return
}}""",
    "vd.check_job": f"""
func.func private @vd.check_job(%team: !llvm.ptr) {{{CONSTANTS}
{_format_team_fields(failure=7)}
  %message = llvm.load %failure : !llvm.ptr -> !llvm.ptr
  %succeeded = llvm.icmp "eq" %message, %null : !llvm.ptr
  call @vd.require(%succeeded, %message) : (i1, !llvm.ptr) -> ()
  return
}}""",
    "vd.inherit_call": f"""
func.func private @vd.inherit_call(%team: !llvm.ptr) {{
{_format_team_fields(call=12, token_word=13)}
  %token = call @vd.get_token() : () -> i64
  llvm.store %token, %token_word : i64, !llvm.ptr
  %number = call @vd.get_call_number() : () -> i64
  llvm.store %number, %call : i64, !llvm.ptr
  return
}}""",
}
