"""What a report shows and judges of immersed solids. A preview shares its views and their drawing."""
