"""Systems to compare against. Each takes a task's splits and answers its test items."""
