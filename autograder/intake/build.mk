AUTOGRADER_LIBS += -larchive -liconv -lyaml

# Reading a class and writing its marks is cold code, and a first build must be quick.
$(call objects,$(addprefix autograder/,intake marks batch publish)): private OPTIMIZE := -O0

$(BUILD)/tests/autograder-intake $(BUILD)/tests/autograder-marks: private LDLIBS = $(AUTOGRADER_LIBS)
$(BUILD)/tests/autograder-intake $(BUILD)/tests/autograder-marks: $$(AUTOGRADER_NEEDS)
