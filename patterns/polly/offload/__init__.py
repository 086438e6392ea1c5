"""Schedules scops for the blocks and threads of a GPU, and scans those schedules."""
