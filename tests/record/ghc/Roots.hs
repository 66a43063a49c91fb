{-# LANGUAGE MagicHash #-}
{-# LANGUAGE UnboxedTuples #-}

-- Plants a byte array of its own size behind each kind of root and closure, and prints the collector's live bytes.
module Main (main, table, blocked, wide, gather) where

import Control.Concurrent
import Control.Exception (evaluate)
import Control.Monad (forM_, unless, void, when)
import Data.IORef
import Foreign.StablePtr (newStablePtr)
import GHC.Compact (compact)
import GHC.Conc
import GHC.Exts
import GHC.IO (IO (..), unsafePerformIO)
import GHC.IOArray (newIOArray)
import GHC.Stats
import qualified Holdfast
import System.Mem (performMajorGC)
import System.Mem.Weak (mkWeak, mkWeakPtr)

data Planted = Planted (MutableByteArray# RealWorld)

plant :: Int -> IO Planted
plant (I# thousands) = IO $ \state -> case newByteArray# (thousands *# 10000#) state of
  (# next, array #) -> (# next, Planted array #)
{-# NOINLINE plant #-}

keep :: a -> IO ()
keep value = IO $ \state -> (# touch# value state, () #)
{-# NOINLINE keep #-}

table :: Planted
table = unsafePerformIO (plant 11)
{-# NOINLINE table #-}

blocked :: MVar () -> IO ()
blocked gate = do
  array <- plant 12
  readMVar gate -- blocked
  keep array
{-# NOINLINE blocked #-}

-- Its frame has more slots than a small bitmap describes.
wide :: MVar () -> IO ()
wide gate = do
  array <- plant 13
  let five next = do
        a <- newIORef (); b <- newIORef (); c <- newIORef (); d <- newIORef (); e <- newIORef ()
        () <- next
        keep a; keep b; keep c; keep d; keep e
      {-# INLINE five #-}
      twenty next = five (five (five (five next)))
      {-# INLINE twenty #-}
  twenty (twenty (twenty (twenty (readMVar gate))))
  keep array
{-# NOINLINE wide #-}

gather :: Planted -> Int -> Int -> IO ()
gather array first second = keep array >> keep first >> keep second
{-# NOINLINE gather #-}

apply :: (a -> b) -> a -> b
apply function = function
{-# NOINLINE apply #-}

forkUntilBlocked :: IO () -> IO ThreadId
forkUntilBlocked work = forkIO work >>= \thread -> thread <$ waitWhileRunning thread

waitWhileRunning :: ThreadId -> IO ()
waitWhileRunning thread = threadStatus thread >>= \status -> when (status == ThreadRunning) (yield >> waitWhileRunning thread)

interruptedThunk :: MVar () -> IO ()
interruptedThunk gate = do
  let thunk = unsafePerformIO (plant 19 >>= \array -> readMVar gate >> keep array)
  thread <- forkUntilBlocked (evaluate thunk)
  killThread thread
  waitWhileRunning thread
  void (newStablePtr thunk)

transaction :: TVar Bool -> IO ()
transaction flag = do
  array <- plant 20
  atomically $ (readTVar flag >>= \isSet -> unless isSet retry) `orElse` retry
  keep array

main :: IO ()
main = do
  gate <- newEmptyMVar
  flag <- newTVarIO False
  key <- newIORef ()
  void (evaluate table)
  forM_ [blocked gate, wide gate, transaction flag] forkUntilBlocked
  void . newStablePtr =<< newIORef =<< plant 14
  void . newStablePtr =<< newMVar =<< plant 15
  void . newStablePtr =<< newTVarIO =<< plant 16
  void . newStablePtr =<< newIOArray (0, 9 :: Int) =<< plant 17
  void . newStablePtr =<< evaluate . apply gather =<< plant 18
  interruptedThunk gate
  plant 21 >>= \array -> void (mkWeak key array Nothing)
  plant 22 >>= \array -> void (mkWeakIORef key (keep array))
  plant 900 >>= \array -> void (mkWeakPtr array Nothing)
  void . newStablePtr =<< compact [1 .. 1000 :: Int]
  performMajorGC
  yield
  Holdfast.snapshot "planted \955"
  statistics <- getRTSStats
  print (gcdetails_live_bytes (gc statistics))
  keep (table, gate, flag, key)
