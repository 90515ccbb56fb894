"""Practice for the two problems of the paper homework that are not typed trees."""
