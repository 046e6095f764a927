"""A buyer with no account proves one order theirs, with a code mailed to its address."""
