"""NumPy's everyday functions: rearranging, statistics, calculus and products."""

import calculus
import products
import rearranging
import summaries

TOPICS = (*rearranging.TOPICS, *summaries.TOPICS, *calculus.TOPICS, *products.TOPICS)
