"""A head of Dynamixel servos, on dynamixel-sdk: the X series on protocol 2.0, AX and MX on 1.0."""
