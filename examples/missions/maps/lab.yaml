# An imaginary floor: a laboratory, a hallway, an office and a store.
image: lab.png
mode: trinary
resolution: 0.05
origin: [-0.5, -0.5, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
