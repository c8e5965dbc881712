base: &all [cat, "dog"]
names: *all
