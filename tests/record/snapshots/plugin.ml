let table = Array.make 23_000 0
