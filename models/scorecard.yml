# Points by bin: 600 at odds of 50 goods to one bad, and 20 more each time the odds double.
kind: scorecard
