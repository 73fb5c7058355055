# Backward selection until every predictor is significant at 5%.
kind: logistic
select: {stay: 0.05}
