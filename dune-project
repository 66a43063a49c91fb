(lang dune 2.9)

(name holdfast)

(formatting disabled)
