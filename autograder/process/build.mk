# Link $(PROCESS_OBJECTS) to start children. They need no library, and bring the warden with them.
PROCESS_OBJECTS := $(call objects,autograder/process)
