"""Filters, rates, spectra, convolution and images."""

import convolution
import filters
import images
import rates
import short_time

TOPICS = (*convolution.TOPICS, *filters.TOPICS, *images.TOPICS, *rates.TOPICS, *short_time.TOPICS)
