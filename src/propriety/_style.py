"""The colours of every figure. They are Okabe and Ito's, darkened where they were too pale for text on white."""

TRUTH = "#0072B2"
REPORT = "#C75000"
NEUTRAL = "#595959"
OTHERS = ("#007F5F", "#A8508A", "#946A00", "#222222", "#3D8FB8")
