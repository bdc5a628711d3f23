"""What starts work: the durable inbox and its dispatcher, the scheduler, and the poll."""
