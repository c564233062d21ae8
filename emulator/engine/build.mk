$(BUILD)/tests/emulator-engine: $(ENGINE_OBJECTS)
$(BUILD)/tests/emulator-engine: LDLIBS += $(ENGINE_LIBS)
