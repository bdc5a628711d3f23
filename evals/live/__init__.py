"""The live evals, which run the agents with a real model and compare the results with a baseline.

Each part has a bar:

- `extraction` needs recall 0.80, F1 0.55 and no small talk on the `--meetings` folder. A meeting is worse
  than the baseline if its F1 falls by over 0.1.
- `golden` needs every case to pass.
- `review` needs five in six planted bugs found as blockers within three lines, and no blocker on a clean
  change. Its model-written diffs are in `diffs`, each with a script that shows its bug.
"""
