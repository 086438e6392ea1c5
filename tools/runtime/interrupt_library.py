"""The LLVM IR of the native functions that `interrupts` describes. All programs share them.

A call's state, whose address is the token of its threads, is an array of 64-bit words:

    0 the entry point   1 the start of the program's code   2 its end   3 its `vd.fail`
    4 the exception that ends the call, or null

`vd.key` continues after the keys of the unwinding records and of the stack limit:

    2 the key of the token   3 whether a check is due   4 `check_interrupt`   5 `stop_workers`
"""

_MIN_HANDLER_STACK_BYTES = 128 << 10
"""Python ends the process if a signal handler starts near the end of the stack."""
_SLEEP_MICROSECONDS, _SLEEPS_PER_TICK = 20_000, 10
"""A fork waits for one sleep. A tick takes the GIL, for which a busy thread makes it wait 5 ms."""
_MAX_EXIT_MILLISECONDS = 200
_SIG_BLOCK = 0
_MIN_POLLED_BYTES = 256
"""A loop of shorter copies spends enough time in its own code for the signal to arrive there."""

_DECLARATIONS = """
@vd.key = external global [6 x i64]
@main_thread = external global i64
@signal_number = external global i32
@signal_action = external global i8
@ticker = external global i64
@is_stopping = internal global i32 0
@ticker_clock = internal global i32 0
@sample_timer = external global ptr
@sample_period = external global i8
@is_ticking = external global i32
@main_call = external global ptr
@message = private constant [12 x i8] c"interrupted\\00"
@zero_period = private constant [4 x i64] zeroinitializer

declare ptr @__errno_location()
declare i64 @pthread_self()
declare i32 @clock_gettime(i32, ptr)
declare i32 @pthread_getcpuclockid(i64, ptr)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare i32 @pthread_sigmask(i32, ptr, ptr)
declare i32 @sigfillset(ptr)
declare i32 @usleep(i32)
declare i32 @pthread_kill(i64, i32)
declare i64 @pthread_getspecific(i64)
declare i32 @pthread_setspecific(i64, i64)
declare i32 @sigaction(i32, ptr, ptr)
declare i32 @timer_settime(ptr, i32, ptr, ptr)
declare void @PyBuffer_Release(ptr)
declare ptr @PyBytes_AsString(ptr)
declare ptr @PyBytes_FromString(ptr)
declare i32 @PyErr_CheckSignals()
declare ptr @PyErr_GetRaisedException()
declare void @PyErr_SetRaisedException(ptr)
declare void @PyEval_RestoreThread(ptr)
declare ptr @PyEval_SaveThread()
declare i32 @PyGILState_Ensure()
declare void @PyGILState_Release(i32)
declare ptr @PyLong_FromLong(i64)
declare ptr @PyObject_CallObject(ptr, ptr)
declare i32 @PyObject_GetBuffer(ptr, ptr, i32)
declare ptr @Py_GetConstant(i32)
"""
_STACK_KEY, _TOKEN_KEY, _FLAG = (
    f"ptr getelementptr (i64, ptr @vd.key, i64 {k})" for k in (1, 2, 3)
)

_HELPERS = f"""
define internal i64 @get_token() {{
  %key = load i64, {_TOKEN_KEY}
  %token = call i64 @pthread_getspecific(i64 %key)
  ret i64 %token
}}

define internal void @set_token(i64 %token) {{
  %key = load i64, {_TOKEN_KEY}
  call i32 @pthread_setspecific(i64 %key, i64 %token)
  ret void
}}

define internal i1 @is_main_thread() {{
  %self = call i64 @pthread_self()
  %main = load i64, ptr @main_thread
  %is_main = icmp eq i64 %self, %main
  ret i1 %is_main
}}

define internal i1 @is_check_due() {{
  %flag = load atomic i64, {_FLAG} monotonic, align 8
  %is_due = icmp ne i64 %flag, 0
  ret i1 %is_due
}}

define internal void @set_timer(ptr %variable, ptr %period) {{
  %timer = load ptr, ptr %variable
  call i32 @timer_settime(ptr %timer, i32 0, ptr %period, ptr null)
  ret void
}}

; Precedes each use of the signal, whose default action would end the process.
define internal void @install_handler() {{
  %action = alloca [32 x ptr]
  %number = load i32, ptr @signal_number
  call i32 @sigaction(i32 %number, ptr null, ptr %action)
  %handler = load ptr, ptr %action
  %is_default = icmp eq ptr %handler, null
  br i1 %is_default, label %install, label %done
install:
  call i32 @sigaction(i32 %number, ptr @signal_action, ptr null)
  br label %done
done:
  ret void
}}

define internal void @join_ticker() {{
  %thread = load i64, ptr @ticker
  %is_missing = icmp eq i64 %thread, 0
  br i1 %is_missing, label %done, label %join
join:
  call i32 @pthread_join(i64 %thread, ptr null)
  store i64 0, ptr @ticker
  br label %done
done:
  ret void
}}

; Returns whether the caller has become responsible for the ticks.
define internal i1 @claim_ticks() {{
  %exchange = cmpxchg ptr @is_ticking, i32 0, i32 1 seq_cst seq_cst
  %is_claimed = extractvalue {{ i32, i1 }} %exchange, 1
  ret i1 %is_claimed
}}

define internal void @start_ticker() {{
  %is_claimed = call i1 @claim_ticks()
  br i1 %is_claimed, label %start, label %done
start:
  call void @join_ticker()
  %error = call i32 @pthread_create(ptr @ticker, ptr null, ptr @run_ticker, ptr null)
  %has_failed = icmp ne i32 %error, 0
  br i1 %has_failed, label %release, label %done
release:
  store i64 0, ptr @ticker
  store atomic i32 0, ptr @is_ticking seq_cst, align 4
  br label %done
done:
  ret void
}}

define internal void @cancel_check() {{
  store atomic i64 0, {_FLAG} monotonic, align 8
  call void @set_timer(ptr @sample_timer, ptr @zero_period)
  ret void
}}

define internal i1 @is_interrupted(ptr %call) {{
  %field = getelementptr i64, ptr %call, i64 4
  %exception = load atomic ptr, ptr %field monotonic, align 8
  %is_set = icmp ne ptr %exception, null
  ret i1 %is_set
}}

; Moves Python's current exception into `call`. The flag then makes the polls of all threads check.
define internal void @record_exception(ptr %call) {{
  %exception = call ptr @PyErr_GetRaisedException()
  %field = getelementptr i64, ptr %call, i64 4
  store atomic ptr %exception, ptr %field monotonic, align 8
  store atomic i64 1, {_FLAG} monotonic, align 8
  ret void
}}

define internal i1 @has_handler_stack() {{
  %key = load i64, {_STACK_KEY}
  %limit = call i64 @pthread_getspecific(i64 %key)
  %pointer = call ptr @llvm.stacksave.p0()
  %top = ptrtoint ptr %pointer to i64
  %available = sub i64 %top, %limit
  %is_enough = icmp ugt i64 %available, {_MIN_HANDLER_STACK_BYTES}
  ret i1 %is_enough
}}

; Runs Python's signal handlers if that is due, and returns whether `call` must end.
define internal i1 @run_handlers(ptr %call) {{
  %was_interrupted = call i1 @is_interrupted(ptr %call)
  %is_main = call i1 @is_main_thread()
  %is_due = call i1 @is_check_due()
  %has_stack = call i1 @has_handler_stack()
  %is_running = xor i1 %was_interrupted, true
  %is_requested = and i1 %is_main, %is_due
  %is_possible = and i1 %is_running, %has_stack
  %should_run = and i1 %is_requested, %is_possible
  br i1 %should_run, label %run, label %skip
skip:
  ret i1 %was_interrupted
run:
  call void @cancel_check()
  %gil = call i32 @PyGILState_Ensure()
  %status = call i32 @PyErr_CheckSignals()
  %has_raised = icmp ne i32 %status, 0
  br i1 %has_raised, label %record, label %done
record:
  call void @record_exception(ptr %call)
  br label %done
done:
  call void @PyGILState_Release(i32 %gil)
  ret i1 %has_raised
}}
"""

_CHECKS = f"""
; Runs the handlers, and unwinds an interrupted call, if this thread may do so at `address`.
define void @check_interrupt(ptr %address) {{
  %token = call i64 @get_token()
  %is_suspended = trunc i64 %token to i1
  %is_missing = icmp eq i64 %token, 0
  %is_disabled = or i1 %is_suspended, %is_missing
  br i1 %is_disabled, label %done, label %locate
locate:
  %call = inttoptr i64 %token to ptr
  %fields = load [4 x ptr], ptr %call
  %start = extractvalue [4 x ptr] %fields, 1
  %end = extractvalue [4 x ptr] %fields, 2
  %is_before = icmp ult ptr %address, %start
  %is_after = icmp uge ptr %address, %end
  %is_outside = or i1 %is_before, %is_after
  br i1 %is_outside, label %done, label %handle
handle:
  %errno = call ptr @__errno_location()
  %saved_errno = load i32, ptr %errno
  %must_end = call i1 @run_handlers(ptr %call)
  store i32 %saved_errno, ptr %errno
  br i1 %must_end, label %unwind, label %done
unwind:
  %fail = extractvalue [4 x ptr] %fields, 3
  call void %fail(ptr @message)
  unreachable
done:
  ret void
}}

; Runs while a thread waits for its workers after a failure, where it holds no lock.
define void @stop_workers(ptr %handles, i64 %count) {{
entry:
  %token = call i64 @get_token()
  %address = and i64 %token, -2
  %call = inttoptr i64 %address to ptr
  %is_missing = icmp eq i64 %address, 0
  br i1 %is_missing, label %done, label %handle
handle:
  %must_end = call i1 @run_handlers(ptr %call)
  br i1 %must_end, label %prepare, label %done
prepare:
  call void @install_handler()
  br label %signal
signal:
  %index = phi i64 [0, %prepare], [%next_index, %signal]
  %element = getelementptr i64, ptr %handles, i64 %index
  %thread = load i64, ptr %element
  %number = load i32, ptr @signal_number
  call i32 @pthread_kill(i64 %thread, i32 %number)
  %next_index = add i64 %index, 1
  %is_last = icmp uge i64 %next_index, %count
  br i1 %is_last, label %done, label %signal
done:
  ret void
}}

define void @handle_signal(i32 %number, ptr %info, ptr %context) {{
  %field = getelementptr i8, ptr %context, i64 PROGRAM_COUNTER_OFFSET
  %address = load ptr, ptr %field
  call void @check_interrupt(ptr %address)
  %call = load atomic ptr, ptr @main_call monotonic, align 8
  %is_calling = icmp ne ptr %call, null
  %is_due = call i1 @is_check_due()
  %should_retry = and i1 %is_calling, %is_due
  br i1 %should_retry, label %retry, label %done
retry:
  call void @set_timer(ptr @sample_timer, ptr @sample_period)
  br label %done
done:
  ret void
}}

; The ticker thread. It ends at the first tick that finds the main thread outside a call.
define internal ptr @run_ticker(ptr %unused) {{
entry:
  %signals = alloca [16 x i64]
  call i32 @sigfillset(ptr %signals)
  call i32 @pthread_sigmask(i32 {_SIG_BLOCK}, ptr %signals, ptr null)
  %self = call i64 @pthread_self()
  call i32 @pthread_getcpuclockid(i64 %self, ptr @ticker_clock)
  br label %sleep
sleep:
  %count = phi i32 [1, %entry], [%next_count, %sleep], [1, %request]
  call i32 @usleep(i32 {_SLEEP_MICROSECONDS})
  %next_count = add i32 %count, 1
  %stop_request = load atomic i32, ptr @is_stopping seq_cst, align 4
  %must_stop = icmp ne i32 %stop_request, 0
  %is_last = icmp eq i32 %count, {_SLEEPS_PER_TICK}
  %is_tick = or i1 %must_stop, %is_last
  br i1 %is_tick, label %tick, label %sleep
tick:
  store atomic i32 0, ptr @is_ticking seq_cst, align 4
  %call = load atomic ptr, ptr @main_call seq_cst, align 8
  %is_idle = icmp eq ptr %call, null
  br i1 %is_idle, label %done, label %claim
claim:
  %is_claimed = call i1 @claim_ticks()
  br i1 %is_claimed, label %request, label %done
request:
  call void @install_handler()
  store atomic i64 1, {_FLAG} monotonic, align 8
  call void @set_timer(ptr @sample_timer, ptr @sample_period)
  br label %sleep
done:
  ret ptr null
}}

; Ends the ticker before a fork, so that a program without threads forks as one.
; The kernel counts a joined thread a little longer, until it removes the thread's clock.
define void @stop_ticker() {{
  %time = alloca [2 x i64]
  %thread = load i64, ptr @ticker
  %has_ticker = icmp ne i64 %thread, 0
  %is_main = call i1 @is_main_thread()
  %call = load atomic ptr, ptr @main_call seq_cst, align 8
  %is_idle = icmp eq ptr %call, null
  %is_allowed = and i1 %is_main, %is_idle
  %can_stop = and i1 %is_allowed, %has_ticker
  br i1 %can_stop, label %stop, label %done
stop:
  store atomic i32 1, ptr @is_stopping seq_cst, align 4
  call void @join_ticker()
  store atomic i32 0, ptr @is_stopping seq_cst, align 4
  %clock = load i32, ptr @ticker_clock
  br label %query
query:
  %count = phi i32 [0, %stop], [%next_count, %wait]
  %status = call i32 @clock_gettime(i32 %clock, ptr %time)
  %is_counted = icmp eq i32 %status, 0
  %has_time = icmp ult i32 %count, {_MAX_EXIT_MILLISECONDS}
  %must_wait = and i1 %is_counted, %has_time
  br i1 %must_wait, label %wait, label %done
wait:
  call i32 @usleep(i32 1000)
  %next_count = add i32 %count, 1
  br label %query
done:
  ret void
}}
"""

_METHODS = """
; A `METH_O` function. `self` has the first four words of the state. Returns None or the message.
define ptr @call_entry(ptr %self, ptr %buffer) {
  %view = alloca [16 x ptr]
  %call = alloca [5 x ptr]
  %status = call i32 @PyObject_GetBuffer(ptr %buffer, ptr %view, i32 0)
  %is_refused = icmp ne i32 %status, 0
  br i1 %is_refused, label %raise, label %prepare
prepare:
  %words = call ptr @PyBytes_AsString(ptr %self)
  %fields = load [4 x ptr], ptr %words, align 1
  store [4 x ptr] %fields, ptr %call
  %exception_field = getelementptr i64, ptr %call, i64 4
  store ptr null, ptr %exception_field
  %entry = extractvalue [4 x ptr] %fields, 0
  %data = load ptr, ptr %view
  %thread_state = call ptr @PyEval_SaveThread()
  %is_main = call i1 @is_main_thread()
  %runner = select i1 %is_main, ptr @run_on_main_thread, ptr @run_on_other_thread
  %message = call ptr %runner(ptr %entry, ptr %data, ptr %call)
  call void @PyEval_RestoreThread(ptr %thread_state)
  call void @PyBuffer_Release(ptr %view)
  %exception = load ptr, ptr %exception_field
  %is_interrupted = icmp ne ptr %exception, null
  br i1 %is_interrupted, label %restore, label %finish
restore:
  call void @PyErr_SetRaisedException(ptr %exception)
  br label %raise
raise:
  ret ptr null
finish:
  %has_failed = icmp ne ptr %message, null
  br i1 %has_failed, label %report, label %succeed
report:
  %text = call ptr @PyBytes_FromString(ptr %message)
  ret ptr %text
succeed:
  %none = call ptr @Py_GetConstant(i32 0)
  ret ptr %none
}

define internal ptr @run_on_other_thread(ptr %entry, ptr %data, ptr %call) {
  %message = call ptr %entry(ptr %data)
  ret ptr %message
}

; The token starts suspended, until `vd.attempt` can catch a failure.
define internal ptr @run_on_main_thread(ptr %entry, ptr %data, ptr %call) {
  %outer_token = call i64 @get_token()
  %outer_call = atomicrmw xchg ptr @main_call, ptr %call seq_cst
  %ticking = load atomic i32, ptr @is_ticking seq_cst, align 4
  %is_stopped = icmp eq i32 %ticking, 0
  br i1 %is_stopped, label %start, label %run
start:
  call void @start_ticker()
  br label %run
run:
  %address = ptrtoint ptr %call to i64
  %token = or i64 %address, 1
  call void @set_token(i64 %token)
  %message = call ptr %entry(ptr %data)
  call void @set_token(i64 %outer_token)
  store atomic ptr %outer_call, ptr @main_call release, align 8
  %is_due = call i1 @is_check_due()
  br i1 %is_due, label %cancel, label %done
cancel:
  call void @cancel_check()
  br label %done
done:
  ret ptr %message
}

; A `METH_VARARGS` function that calls `self`. On the main thread, an exception ends the call.
define ptr @call_callback(ptr %self, ptr %arguments) {
  %result = call ptr @PyObject_CallObject(ptr %self, ptr %arguments)
  %call = load atomic ptr, ptr @main_call monotonic, align 8
  %has_raised = icmp eq ptr %result, null
  %is_calling = icmp ne ptr %call, null
  %is_main = call i1 @is_main_thread()
  %has_caller = and i1 %is_calling, %is_main
  %should_record = and i1 %has_raised, %has_caller
  br i1 %should_record, label %record, label %done
record:
  call void @record_exception(ptr %call)
  %zero = call ptr @PyLong_FromLong(i64 0)
  ret ptr %zero
done:
  ret ptr %result
}
"""

_WRAPPER = """
declare {result} @{name}({parameters})
define {result} @polled_{name}({parameters}) {{
  %is_short = {is_short}
  br i1 %is_short, label %forward, label %poll
forward:
  %short_result = musttail call {result} @{name}({parameters}) nobuiltin
  ret {result} %short_result
poll:
  %result = call {result} @{name}({parameters}) nobuiltin
  %is_due = call i1 @is_check_due()
  br i1 %is_due, label %check, label %done
check:
  %caller = call ptr @llvm.returnaddress(i32 0)
  call void @check_interrupt(ptr %caller)
  br label %done
done:
  ret {result} %result
}}
"""
_IS_SHORT_COPY = f"icmp ult i64 %size, {_MIN_POLLED_BYTES}"
_IS_NEVER_SHORT = "freeze i1 false"
POLLED_FUNCTIONS = {
    "memcpy": ("ptr", "ptr %target, ptr %source, i64 %size", _IS_SHORT_COPY),
    "memmove": ("ptr", "ptr %target, ptr %source, i64 %size", _IS_SHORT_COPY),
    "memset": ("ptr", "ptr %target, i32 %byte, i64 %size", _IS_SHORT_COPY),
    "fmod": ("double", "double %x, double %y", _IS_NEVER_SHORT),
    "fmodf": ("float", "float %x, float %y", _IS_NEVER_SHORT),
}
"""The slow functions whose calls LLVM itself generates, so that no poll follows them."""

_PROGRAM_COUNTER_OFFSETS = {"x86_64": 168, "aarch64": 440}
"""In Linux's `ucontext_t`."""


def format_library(architecture: str) -> str:
    """Return the library as LLVM IR, for Linux on `architecture`."""
    wrappers = (
        _WRAPPER.format(name=name, result=result, parameters=parameters, is_short=is_short)
        for name, (result, parameters, is_short) in POLLED_FUNCTIONS.items()
    )
    checks = _CHECKS.replace("PROGRAM_COUNTER_OFFSET", str(_PROGRAM_COUNTER_OFFSETS[architecture]))
    return "".join((_DECLARATIONS, _HELPERS, checks, _METHODS, *wrappers))
