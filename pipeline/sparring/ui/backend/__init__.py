"""`sparring view`: what its pages read and start. `reader` is behind Browse, `trial` behind Try, and `viewer` both."""
