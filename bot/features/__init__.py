"""One folder for each feature, with its policy, jobs, writes and Slack code. None imports another."""
