// What Renode lacks of an STM32F4, and the test bench at the chip's pins.
//
// The converter and the clock control follow our own reading of the reference manual, as the
// firmware does. They are no independent evidence that this reading is right.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Antmicro.Renode.Core;
using Antmicro.Renode.Peripherals.Bus;
using Antmicro.Renode.Peripherals.Timers;
using Antmicro.Renode.Peripherals.UART;

namespace Antmicro.Renode.Peripherals.Celm
{
    // ADC1, for single conversions. Renode's own never sets SR.STRT, for which the HAL waits.
    public class Converter : IDoubleWordPeripheral, IKnownSize
    {
        const long Status = 0x00, Control = 0x08, Sequence = 0x34, Data = 0x4C;
        const uint Ended = 1u << 1, Started = 1u << 4, On = 1u, Start = 1u << 30;
        const int Reference = 17;
        readonly Dictionary<long, uint> registers = new Dictionary<long, uint>();
        public readonly uint[] Inputs = new uint[32];

        // The HAL divides by the reading of the internal reference.
        public Converter() { Inputs[Reference] = 1500; }

        public long Size => 0x400;

        // Until the next reset, no conversion ends.
        public bool Stuck { get; set; }

        public void Reset() { registers.Clear(); Stuck = false; }

        public uint ReadDoubleWord(long offset)
        {
            if(offset == Data) registers[Status] = Get(Status) & ~Ended;
            return Get(offset);
        }

        public void WriteDoubleWord(long offset, uint value)
        {
            var starts = offset == Control && (value & Start) != 0 && (Get(Control) & On) != 0;
            registers[offset] = offset == Status ? Get(Status) & value : offset == Control ? value & ~Start : value;
            if(!starts) return;
            registers[Data] = Inputs[Get(Sequence) & 31];
            registers[Status] = Get(Status) | Started | (Stuck ? 0 : Ended);
        }

        uint Get(long offset) => registers.GetValueOrDefault(offset);
    }

    // The ready flags of the clocks, and the reset flags. No other part's speed follows it.
    public class ClockControl : IDoubleWordPeripheral, IKnownSize
    {
        const long Control = 0x00, Pll = 0x04, Configuration = 0x08, Flags = 0x74;
        const uint ExternalOn = 1u << 16, Bypass = 1u << 18, PllOn = 1u << 24, ClearFlags = 1u << 24;
        readonly Dictionary<long, uint> registers = new Dictionary<long, uint>();

        public long Size => 0x400;

        // Whether 8 MHz come in, as from a NUCLEO's ST-LINK. There is no crystal.
        public bool HasExternalClock { get; set; } = true;

        public bool WatchdogFlag { get; set; }

        public uint SystemHz
        {
            get
            {
                var (source, pll) = (Get(Configuration) & 3, Get(Pll));
                if(source != 2) return source == 1 ? 8000000u : 16000000u;
                var input = (pll & 1u << 22) != 0 ? 8000000u : 16000000u;
                return input / (pll & 63) * (pll >> 6 & 511) / (2 + 2 * (pll >> 16 & 3));
            }
        }

        public void Reset() { registers.Clear(); }

        public uint ReadDoubleWord(long offset)
        {
            var value = Get(offset);
            if(offset == Flags) return WatchdogFlag ? 1u << 29 : 0;
            if(offset == Configuration) return value & ~12u | (value & 3) << 2;
            if(offset != Control) return value;
            // Each ready flag is the bit above its clock's switch.
            var running = HasExternalClock && (value & Bypass) != 0 ? ExternalOn | PllOn : 0;
            return value & ~((ExternalOn | PllOn) << 1) | (value & running) << 1;
        }

        public void WriteDoubleWord(long offset, uint value)
        {
            if(offset == Flags && (value & ClearFlags) != 0) WatchdogFlag = false;
            registers[offset] = value;
        }

        uint Get(long offset) => registers.GetValueOrDefault(offset);
    }

    // Renode's own watchdog, which drops the firmware's half-word writes and sets no reset flag.
    [AllowedTranslations(AllowedTranslation.WordToDoubleWord)]
    public class Watchdog : STM32_IndependentWatchdog
    {
        public Watchdog(IMachine machine, ClockControl rcc) : base(machine, 32000, false)
        {
            var fields = typeof(STM32_IndependentWatchdog).GetFields(BindingFlags.NonPublic | BindingFlags.Instance);
            var timer = fields.Select(field => field.GetValue(this)).OfType<LimitTimer>().Single();
            timer.LimitReached += () => { rcc.WatchdogFlag = true; Bites++; };
        }

        public int Bites { get; private set; }
    }

    // Inputs 0 to 2 are the PWM pins, and 3 is the enable pin.
    public class Bench : IGPIOReceiver
    {
        const ulong Timer = 0x40000400;
        // The converter's channels at PA0, PA1, PA4, PC1 and PC0.
        static readonly int[] Channels = { 0, 1, 4, 11, 10 };
        readonly IMachine machine;
        readonly IUART uart;
        readonly Converter adc;
        readonly Watchdog watchdog;
        readonly List<byte> sent = new List<byte>();
        readonly bool[] levels = new bool[4];
        readonly double[] rose = new double[4], width = new double[4], period = new double[4];

        public Bench(IMachine machine, IUART uart, Converter adc, Watchdog watchdog)
        {
            (this.machine, this.uart, this.adc, this.watchdog) = (machine, uart, adc, watchdog);
            uart.CharReceived += sent.Add;
        }

        public void Reset() { }

        public void OnGPIO(int pin, bool level)
        {
            if(level == levels[pin]) return;
            var now = machine.ClockSource.CurrentValue.TotalSeconds;
            if(level) (period[pin], rose[pin]) = (now - rose[pin], now);
            else width[pin] = now - rose[pin];
            levels[pin] = level;
        }

        // Five readings, and then the host's bytes, all with spaces between them.
        public void Feed(string text)
        {
            var numbers = text.Split(' ').Select(uint.Parse).ToArray();
            foreach(var (channel, counts) in Channels.Zip(numbers)) adc.Inputs[channel] = counts;
            foreach(var number in numbers.Skip(Channels.Length)) uart.WriteChar((byte)number);
        }

        // The numbers that `Pins::read` in renode.rs takes, and then the board's bytes.
        public string Report()
        {
            var now = machine.ClockSource.CurrentValue.TotalSeconds;
            var numbers = new List<long> { levels[3] ? 1 : 0, watchdog.Bites, Register(0x2C) + 1 };
            for(var pin = 0; pin < 3; pin++)
            {
                var isPulsing = now - rose[pin] < 0.005;
                numbers.Add(Register(0x34 + 4 * pin));
                numbers.Add(isPulsing ? (long)Math.Round(1e6 * width[pin]) : levels[pin] ? uint.MaxValue : 0);
                numbers.Add(isPulsing ? (long)Math.Round(1e6 * period[pin]) : 0);
            }
            numbers.AddRange(sent.Select(number => (long)number));
            sent.Clear();
            return "report: " + string.Join(" ", numbers);
        }

        long Register(int offset) => machine.SystemBus.ReadDoubleWord(Timer + (ulong)offset);
    }
}
