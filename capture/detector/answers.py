"""Where each answer is in the inspector network's first output. Its second is a logit for each cell of the window."""

PERSON = 0  # logit
CHEST = slice(1, 4)  # metres from the window's point, along its axes
HEAD = slice(4, 7)
POSTURE = slice(7, 10)  # logits, in the order of Posture
HIDDEN, MERGED, HEAD_HOLED = 10, 11, 12  # logits
COUNT = 13
