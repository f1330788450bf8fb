"""Learns a site's layouts from its pages."""
