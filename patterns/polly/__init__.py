"""Detects, schedules and lowers the scops of the `polly` dialect."""
