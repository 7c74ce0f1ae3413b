libbadge.a: badge.o
	$(AR) rcs $@ $^

badge.o: badge.h
