"""Stand-ups: asks each person by direct message, and posts the day's summary in their channel.

Begin with `routine`, a channel's questions and times. `slots` turns those into jobs, `turns` stores each
person's answer, and `summaries` starts and updates the run that shows them all.
"""
