"""The English of sums and counts: amounts, kinds of event, and the questions that ask for them."""
